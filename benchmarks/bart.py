"""Tests PARROT's claim on BART-base, which has seen no labelled question, in the shape of the paper's Table 2.

    python benchmarks/bart.py FAIRYTALEQA NARRATIVEQA SQUALITY TALE_PAIRS [key=value ...]

Everything is kept under runs/bart, so the same command resumes where it stopped.
"""

import argparse
from pathlib import Path

import narrkit
from curves import joined_corpus

RUNS = Path("runs/bart")
QUESTIONS = 300
TRAINING = (
    "model=bart-base adapter=lora trainer.max_examples=1000 trainer.learning_rate=1e-3 trainer.batch_size=8 "
    "trainer.micro_batch_size=2 trainer.dropout=0 trainer.patience=null trainer.validation_examples=0"
)
PARROT = "objective=parrot objective.evidence_words=120 objective.reading=parallel,single"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fairytaleqa", type=Path, help="a clone of uci-soe/FairytaleQAData")
    parser.add_argument("narrativeqa", type=Path, help="a clone of google-deepmind/narrativeqa")
    parser.add_argument("squality", type=Path, help="a clone of nyu-mll/SQuALITY")
    parser.add_argument("tale_pairs", type=Path, help="JSON Lines with summary, document and story_id")
    parser.add_argument("overrides", nargs="*", help="such as precision=bfloat16, on a CPU that has it")
    args = parser.parse_args()
    benchmarks = [args.fairytaleqa, args.narrativeqa]

    def train_and_score(corpus: Path, overrides: str, out: Path) -> None:
        settings = [*f"{TRAINING} {overrides}".split(), *args.overrides]
        narrkit.sweep_training(corpus, *settings, eval_data=benchmarks, eval_sample=QUESTIONS, out=out)

    train_and_score(joined_corpus(args.squality, args.tale_pairs), PARROT, RUNS / "parrot")
    train_and_score(args.fairytaleqa, "objective=supervised dataset=fairytaleqa", RUNS / "supervised")


if __name__ == "__main__":
    main()
