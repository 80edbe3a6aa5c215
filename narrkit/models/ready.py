"""Readies a job: finds its faults while that is cheap, and frees the models of the job before it."""

from narrkit.config.build import parts
from narrkit.config.job import Job
from narrkit.core.interfaces import Component
from narrkit.models import memory
from narrkit.models.model import Model


def ready(job: Job) -> Job:
    memory.release(keep={model.id for model in models_of(job)})
    for component in (*job.components.values(), *job.evaluators.values()):
        check_parts(component)
    return job


def check_parts(component: Component) -> None:
    for part in parts(component):
        if isinstance(part, Component):
            part.check()


def models_of(job: Job) -> list[Model]:
    return [part for part in job.parts() if isinstance(part, Model)]
