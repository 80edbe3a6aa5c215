"""Runs each page's `sh` and `python` examples in order, with a tiny model in the place of each real one."""

import itertools
import json
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from peft import LoraConfig

import narrkit
from narrkit.models import checkpoint
from narrkit.registry.entries import Registry
from narrkit_edgar.additions.cross_encoder_ranker import SHIPPED_ADAPTER
from samples import LONG_TELLING, SHORT_TELLING, STORIES
from tiny_models import save_adapter, save_tiny

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
FAMILIES = {"flan": "flan", "t5": "t5", "bart": "bart", "nli": "nli", "roberta": "roberta", "gpt2": "gpt2"}
FAMILIES |= {"minilm": "bert", "": "llama"}
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    root = tmp_path_factory.mktemp("hub")
    limits = {"bert": 500, "nli": 500, "roberta": 500, "llama": 2048}
    for family in FAMILIES.values():
        save_tiny(family, root / family, limit=limits.get(family, 1024))
    save_adapter(root / "t5", root / "adapter")
    save_adapter(root / "flan", root / "questioner")
    save_adapter(root / "nli", root / "ranker", LoraConfig(r=2, target_modules=["query"], task_type="SEQ_CLS"))
    shutil.copy(ROOT / "plugins/narrkit_parrot/conf/adapter/parrot-t5-base-2/training.json", root / "adapter")
    return root


@pytest.fixture
def tiny_hub(models, monkeypatch):
    def on_hub(name, revision, config_name):
        family = next(family for part, family in FAMILIES.items() if part in name.lower())
        return checkpoint.find_checkpoint(str(models / family), None, None)

    def short_replies(model, prompts, decoding):
        """A random model never stops by itself, and never writes the whole, new sentences that a story needs."""
        replies = generate(model, prompts, replace(decoding, max_tokens=2))
        if not decoding.temperature and decoding.beams == 1:
            return replies
        write = new_draft if decoding.stop else new_sentences
        return [[replace(reply, text=write()) for reply in samples] for samples in replies]

    def new_sentences(count=5):
        return " ".join(f"Word{next(numbers)} word{next(numbers)}." for _ in range(count))

    def new_draft():
        return "\n".join(f"{label}{n}. {new_sentences(1)}" for label in ("Q", "A", "") for n in (1, 2, 3))

    generate, numbers = narrkit.Model.generate, itertools.count()
    monkeypatch.setattr(checkpoint, "_on_hub", on_hub)
    adapters = {"parrot-t5-base-2": models / "adapter", "questioner-flan-t5-base": models / "questioner"}
    adapters[SHIPPED_ADAPTER] = models / "ranker"
    monkeypatch.setattr(Registry, "adapter_folder", lambda _, name: adapters.get(name))
    monkeypatch.setattr(narrkit.Model, "generate", short_replies)


@pytest.fixture
def files(story, story_runs):
    """What the examples take the user to have."""
    shutil.copy(ROOT / "examples/quiz.csv", ".")
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree(ROOT / "tests/stored/1/tales", "FairytaleQAData")
    pair = {"id": "1", "summary": SHORT_TELLING, "document": LONG_TELLING}
    texts = {
        "book.txt": "\n\n".join(f"Chapter {number}\n\n{text}" for number, text in enumerate(STORIES.values(), 1)),
        "verdicts.csv": "ending,lead_up,verdict\nPetra sold the mill.,A flood came.,sound",
        "endings.txt": "Petra sold the mill.",
        "pairs.csv": f'summary,document\n"{SHORT_TELLING}","{LONG_TELLING}"',
        "NarraSum/train.jsonl": json.dumps(pair),
        "stories/miller.txt": LONG_TELLING,
        "responses.csv": "rater,question,winner,loser\nr1,plausible,edgar,prompt",
        "narrativeqa/documents.csv": "document_id,set,kind\na,test,gutenberg",
        "narrativeqa/qaps.csv": "document_id,set,question,answer1,answer2\na,test,Who?,x,y",
        "narrativeqa/third_party/wikipedia/summaries.csv": "document_id,summary\na,Petra ran.",
    }
    for name, text in texts.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    for name in "abc":
        narrkit.evaluate("quiz.csv", reader="tfidf", out=f"runs/{name}")
    for run, name in zip(story_runs, ("edgar", "prompt"), strict=True):
        Path(run).rename(f"runs/{name}")


@pytest.mark.registers
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search(r"```(sh\nnarrkit|python)", page.read_text())],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, tiny_hub, files, cli):
    for language, code in BLOCK.findall(page.read_text()):
        if named := re.match(r"# (\w+\.py)", code):
            Path(named[1]).write_text(code)
        elif language == "python":
            exec(code, {"__name__": "example"})
        for line in code.replace("\\\n", "").splitlines() if language == "sh" else ():
            program, *words = shlex.split(line, comments=True)
            if program == "narrkit":
                result = cli(*words)
                assert result.status == 0, f"{line}\n{result.err}"


@pytest.mark.parametrize("page", sorted(ROOT.glob("*.md")), ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    """MkDocs checks those of the manual."""
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
