"""Sets the dry run's estimate of memory beside the measured peak, and shows how `eval` grows with its questions.

python benchmarks/memory.py FAIRYTALEQA
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import narrkit
from processes import measured

TRAINING = "objective=supervised trainer.max_steps=2 trainer.batch_size=2 trainer.validation_examples=0"
JOBS = [
    ("eval", "model=flan-t5-small"),
    ("eval", "model=flan-t5-base"),
    ("eval", "model=flan-t5-large precision=int8"),
    ("eval", "model=flan-t5-base backend=torch"),
    ("eval", "model=smollm2-360m"),
    ("train", "model=t5-small"),
    ("train", "model=t5-base"),
    ("train", "model=flan-t5-base adapter=lora"),
    ("train", "model=flan-t5-large adapter=lora trainer.gradient_checkpointing=true"),
]


def save(questions: list[narrkit.Question], file: Path) -> Path:
    rows = [{"story": one.passage, "question": one.text, "answer": one.references[0]} for one in questions]
    file.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    return file


def main() -> None:
    questions = list(narrkit.load(narrkit.Dataset, "fairytaleqa").load(Path(sys.argv[1]), "val"))
    with TemporaryDirectory() as folder:
        quiz = save([one for one in questions if 900 < len(one.passage) < 1000][:8], Path(folder, "quiz.jsonl"))
        print("| Job | Estimate, GB | Peak, GB | Ratio |\n|---|---|---|---|")
        for number, (name, settings) in enumerate(JOBS):
            overrides = f"{TRAINING * (name == 'train')} {settings}".split()
            expected = narrkit.dry_run("train" if name == "train" else "eval", *overrides, data=quiz).memory
            peak = measured(name, *overrides, "--data", quiz, "--out", Path(folder, str(number))).peak_bytes
            print(
                f"| `{name} {settings}` | {expected / 1e9:.2f} | {peak / 1e9:.2f} | {expected / peak:.2f} |", flush=True
            )
        for times in (1, 10):
            quiz, out = save(questions[::16][:64] * times, Path(folder, "quiz.jsonl")), Path(folder, f"times-{times}")
            peak = measured("eval", "model=flan-t5-small", "precision=int8", "--data", quiz, "--out", out).peak_bytes
            seconds = narrkit.Run(out).results["seconds"]["predict"]
            print(f"{64 * times} questions: {seconds:.1f} s, {peak / 1e9:.2f} GB", flush=True)


if __name__ == "__main__":
    main()
