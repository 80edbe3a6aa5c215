"""Runs the one job that a launcher sends to standard input, and leaves its error, or nothing, in its report."""

import pickle
import sys

from narrkit.core.errors import first_line
from narrkit.core.progress import log, set_up_messages

if __name__ == "__main__":
    set_up_messages(debug=False)
    (label, work), report = pickle.load(sys.stdin.buffer)
    log.info("Job: %s", label)
    try:
        work()
    except Exception as error:
        report.write_text(first_line(error), encoding="utf-8")
    else:
        report.write_text("", encoding="utf-8")
