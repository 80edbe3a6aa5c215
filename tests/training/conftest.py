import json
from pathlib import Path

import pytest


@pytest.fixture
def corpus():
    rows = [{"story": f"Tale {n // 2}.", "question": f"Q{n}?", "answer": f"A{n}"} for n in range(200)]
    Path("corpus.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return "corpus.jsonl"
