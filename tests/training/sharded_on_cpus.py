"""Trains with FSDP on CPU processes, for each list of overrides in its argument. Each is interrupted once.

torch can shard a model across CPU processes, but accelerate asks it to only where there are GPUs.
"""

import json
import sys
from contextlib import suppress

from accelerate.state import AcceleratorState, PartialState
from accelerate.utils import DistributedType
from torch.distributed.tensor import DTensor
from transformers import Trainer

import narrkit

set_up_state, training_step = AcceleratorState.__init__, Trainer.training_step
interrupted = set()


def set_up_as_on_gpus(state, *arguments, fsdp_plugin=None, **keywords):
    set_up_state(state, *arguments, fsdp_plugin=fsdp_plugin, **keywords)
    if fsdp_plugin is not None:
        state.fsdp_plugin = fsdp_plugin
        state.distributed_type = PartialState._shared_state["distributed_type"] = DistributedType.FSDP


def sharded_step(trainer, model, *arguments, **keywords):
    assert any(isinstance(weight, DTensor) for weight in model.parameters())
    if trainer.state.global_step == 3 and trainer.args.output_dir not in interrupted:
        interrupted.add(trainer.args.output_dir)
        raise KeyboardInterrupt
    return training_step(trainer, model, *arguments, **keywords)


AcceleratorState.__init__, Trainer.training_step = set_up_as_on_gpus, sharded_step
for out, overrides in json.loads(sys.argv[1]).items():
    with suppress(KeyboardInterrupt):
        narrkit.train("examples", *overrides, out=out)
    narrkit.train("examples", *overrides, out=out)
