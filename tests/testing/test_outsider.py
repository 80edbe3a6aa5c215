import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from samples import STORIES

USE = """
import json, narrkit, narrkit.testing
from pathlib import Path

run = narrkit.evaluate("quiz.csv", reader="opener")
swept = narrkit.sweep("quiz.csv", "reader=opener", "reader.words=1,2")
answer = narrkit.ask(Path("book.txt"), "Who lost her goat?", "reader.words=2", reader="opener")
edgar = narrkit.load(narrkit.Generator, "edgar", "reader=opener", "screen=words", "steps=1")
edgar.model = edgar.ranker.model = narrkit.testing.stand_in_model("She had fallen ill.")
print(json.dumps({
    "plugins": run.results["provenance"]["plugins"],
    "swept": [outcome.run.predictions()[0]["prediction"] for outcome in swept],
    "book": [answer.text, answer.evidence[0].chapter],
    "story": narrkit.generate("Petra had sold the farm.", generator=edgar).text,
}))
"""


def test_an_installed_reader_is_evaluated_swept_given_a_book_and_used_in_edgar(quiz):
    # A new environment that borrows narrkit and its libraries, since installing torch again would take minutes.
    venv.create("env")
    python, packages = Path("env/bin/python").absolute(), next(Path("env").glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})")
    source = shutil.copytree(Path(__file__).with_name("outsider"), Path("outsider").absolute())
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-build-isolation", source]
    subprocess.run(install, check=True, capture_output=True)
    filler = "Rain fell all day. " * 1000
    Path("book.txt").write_text(f"Chapter 1\n\n{filler}\n\nChapter 2\n\n{filler}{STORIES['goat']}")
    found = json.loads(subprocess.run([python, "-c", USE], check=True, stdout=subprocess.PIPE).stdout)
    assert found["plugins"]["outsider"] == "2.5"
    assert found["swept"] == ["Petra", "Petra owned"]
    assert found["book"] == ["Zoë Muñoz", "Chapter 2"]
    assert found["story"] == "Petra had fallen ill. Petra had sold the farm."
