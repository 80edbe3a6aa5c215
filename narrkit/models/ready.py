"""Readies a job: finds its faults while that is cheap, and frees the models of the job before it."""

from narrkit.config.job import Job
from narrkit.interfaces import Component
from narrkit.models import memory
from narrkit.models.model import Model


def ready(job: Job) -> Job:
    memory.release(keep={model.id for model in models_of(job)})
    for part in job.parts():
        if isinstance(part, Component):
            part.check()
    return job


def models_of(job: Job) -> list[Model]:
    return [part for part in job.parts() if isinstance(part, Model)]
