"""From a table of your own, through a sweep, to the LaTeX tables of a paper. Needs narrkit[pandas].

python examples/paper_table.py [MODEL ...]
"""

import sys
from pathlib import Path

import pandas

import narrkit

questions = pandas.read_csv(Path(__file__).with_name("quiz.csv"), dtype=str, keep_default_na=False)
names = sys.argv[1:] or ["flan-t5-small", "flan-t5-base"]
metrics = "evaluator=[rouge,f1]"

# Running this again reads the finished runs, and does only what is missing.
models = narrkit.sweep(questions, "model=" + ",".join(names), metrics, out="runs/models")
baseline = narrkit.evaluate(questions, "reader=tfidf", metrics, out="runs/baseline")

print(models.to_pandas()[["overrides", "rougeL", "rougeL_low", "rougeL_high", "f1"]], end="\n\n")
print(models.to_latex())
print(narrkit.compare("runs/models", baseline, metric="rougeL").to_latex())
