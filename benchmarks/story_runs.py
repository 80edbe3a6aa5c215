"""What the scripts that write and judge stories share."""

from pathlib import Path

from narrkit import Model, Story

RUNS = Path("runs/stories")
SYSTEMS = ("edgar", "prompt", "backward-bart", "edgar-fast", "edgar-inferences", "edgar-beam")
ABLATIONS = ("edgar-fast", "edgar-inferences", "edgar-beam")
ABLATED = 8
"""How many of the endings an ablation is run on."""
SCORER = Model("HuggingFaceTB/SmolLM2-360M-Instruct")
"""Says how likely an event makes what follows it."""


def before(story: Story) -> str:
    return story.text.removesuffix(story.ending).strip()
