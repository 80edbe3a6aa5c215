"""Trains T5-small once for each row of the PARROT paper's ablations and baselines, and scores it on both benchmarks.

    python benchmarks/pretraining.py FAIRYTALEQA NARRATIVEQA SQUALITY [ROW ...]

Everything is kept under runs/pretraining, so the same command goes on from where it stopped.
"""

import argparse
from pathlib import Path

import narrkit

RUNS = Path("runs/pretraining")
PARROT = "objective=parrot objective.evidence_words=120"
ROWS = {
    "none": PARROT,
    "random": f"{PARROT} objective.random_spans=true",
    "entities": f"{PARROT} objective.roles=[] objective.phrases=[]",
    "roles": f"{PARROT} objective.phrases=[]",
    "phrases": PARROT,
    "single": f"{PARROT} objective.reading=single",
    "stock": "",
    "ae-qg": "objective=ae-qg objective.questions=1 objective.evidence_words=120 precision=int8",
    "supervised": "objective=supervised",
}
COMPARED_WITH = {"random": "none", "entities": "random", "roles": "entities", "phrases": "roles", "single": "phrases"}
COMPARED_WITH |= {"ae-qg": "stock", "supervised": "stock"}
TRAINING = (
    "model=t5-small adapter=lora trainer.learning_rate=1e-3 trainer.batch_size=8 "
    "trainer.micro_batch_size=2 trainer.dropout=0 trainer.patience=null trainer.validation_examples=0"
)
STEPS = 60
SAMPLES = {"fairytaleqa": 400, "narrativeqa": 150}


def examples(args: argparse.Namespace, row: str) -> Path:
    data, dataset = args.squality, ["dataset=squality", "dataset.plots_only=true"]
    if row == "supervised":
        data, dataset = args.fairytaleqa, ["dataset=fairytaleqa"]
    out = RUNS / ("phrases" if row == "none" else row) / "examples"
    return narrkit.prepare(data, *ROWS[row].split(), *dataset, out=out, workers=1).path


def reader(args: argparse.Namespace, row: str) -> list[str]:
    """The overrides that read with the row's model, which is trained first if it has not been."""
    if row == "stock":
        return ["reader=prompt", "model=t5-small"]
    steps = f"trainer.max_steps={0 if row == 'none' else STEPS}"
    adapter = narrkit.train(examples(args, row), *TRAINING.split(), steps, out=RUNS / row / "adapter")
    return [f"reader={'parrot' if ROWS[row].startswith(PARROT) else 'prompt'}", "model=t5-small", f"adapter={adapter}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fairytaleqa", type=Path, help="a clone of uci-soe/FairytaleQAData")
    parser.add_argument("narrativeqa", type=Path, help="a clone of google-deepmind/narrativeqa")
    parser.add_argument("squality", type=Path, help="a clone of nyu-mll/SQuALITY")
    parser.add_argument("rows", nargs="*", default=list(ROWS), help=", ".join(ROWS))
    args = parser.parse_args()
    for row in args.rows:
        overrides, cells = reader(args, row), []
        for name, sample in SAMPLES.items():
            out, other = RUNS / row / f"on-{name}", RUNS / COMPARED_WITH.get(row, "-") / f"on-{name}"
            run = narrkit.evaluate(
                getattr(args, name), *overrides, "precision=int8", dataset=name, sample=sample, out=out
            )
            cells.append("{value:.1f} ({low:.1f} to {high:.1f})".format(**run.metrics["rougeL"]))
            gains = narrkit.compare(out, other, metric="rougeL") if other.exists() else []
            cells.append("".join(f"{one.difference:+.1f} ({one.low:+.1f} to {one.high:+.1f})" for one in gains))
        print(f"| {row} | {COMPARED_WITH.get(row, '')} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
