"""Prints the share of FairytaleQA val's questions that become a statement by rule, and a fixed 100 of them to label.

python benchmarks/statements.py FAIRYTALEQA
"""

import argparse
from pathlib import Path

import narrkit
from narrkit.core.storage import digest
from narrkit_parrot import Rewriter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fairytaleqa", type=Path)
    dataset = narrkit.load(narrkit.Dataset, "fairytaleqa")
    questions = sorted(dataset.load(parser.parse_args().fairytaleqa, "val"), key=lambda question: digest(question.id))
    statements = narrkit.load(Rewriter, "rules").rewrite([question.text for question in questions])
    for number, (question, statement) in enumerate(zip(questions[:100], statements, strict=False), start=1):
        print(f"{number}\t{question.text}\t{statement.written('[{type}]')}")
    by_rule = sum(not statement.fallback for statement in statements)
    print(f"\n{by_rule} of {len(statements)} ({by_rule / len(statements):.1%}) became a statement by rule.")


if __name__ == "__main__":
    main()
