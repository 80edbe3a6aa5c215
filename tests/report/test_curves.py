"""Which runs make a curve. All but the first test dress up runs without a model as a training sweep's."""

import json
import shutil
from pathlib import Path

import narrkit
from narrkit.report.curves import figures_of
from narrkit.report.sections import Section
from narrkit.runs.benchmarks import benchmarks_of
from narrkit.runs.outcomes import outcomes_in
from reporting import edit, run, show, table, texts

STORED_RECORD = Path(__file__).parents[1] / "stored/1/checkpoint/training.json"


def trained(job, source, base="t5-base", parameters=220_000_000, examples=1000, steps=100, seed=0, **trainer):
    """Copies a run into the sweep, as that of a model which was trained in steps of 16 examples."""
    folder = Path("sweep", job, f"eval-1-{source}")
    shutil.copytree(source, folder)
    reader = {"component": "parrot", "model": {"id": job}}
    edit(folder / "results.json", lambda results: results["settings"].update(reader=reader))
    models = [{"id": job, "parameters": parameters}]
    edit(folder / "results.json", lambda results: results["provenance"].update(models=models))
    record = json.loads(STORED_RECORD.read_text()) | {"examples": examples, "steps": steps}
    record["config"]["seed"] = seed
    record["config"]["trainer"] |= {"max_steps": steps, **trainer}
    record["config"]["trainer"]["model"]["id"] = base
    (folder.parent / "training.json").write_text(json.dumps(record))


def lines():
    """The line of each curve in the first panel of each figure."""
    sections = list(map(Section, benchmarks_of(outcomes_in(["sweep"]))))
    found = {}
    for figure in figures_of(sections):
        found[figure.title] = {curve.label: curve.line for curve in figure.panels[0].curves}
    return found


def test_a_real_training_sweep_is_plotted_by_size(tiny, quiz):
    settings = ("objective=supervised", "trainer.max_steps=1", "eval.reader.max_tokens=2")
    narrkit.sweep_training(quiz, f"model={tiny('t5')},{tiny('flan')}", *settings, eval_data=quiz, out="sweep")
    ((title, curves),) = lines().items()
    assert (title, [len(line) for line in curves.values()]) == ("By model size", [2])


def test_one_recipe_is_one_curve_with_a_panel_for_each_benchmark(page):
    run("a", table(4, "tales.jsonl"), count=3, fails_on=["3"])
    run("b", table(6, "films.jsonl"))
    for source in "ab":
        trained("base", source)
        trained("3b", source, "t5-3b", 2_850_000_000, lora_rank=16)
        trained("ul2", source, "google/ul2", 19_460_000_000, lora_rank=16, micro_batch_size=1)
    page.set_viewport_size({"width": 360, "height": 700})
    show(page, "sweep", run("plain", "tales.jsonl", count=1))
    assert texts(page, ".legend .curve-name") == ["parrot after training"]
    assert texts(page, ".panel .caption bdi") == ["tales.jsonl", "films.jsonl"]
    drawn = page.locator(".panel").first.locator("text").all_text_contents()
    assert {"220M", "2.85B", "19.5B", "75.00", "1 failed", "plain"} <= set(drawn)
    assert texts(page, ".result .name")[-3:] == [f"parrot {model}" for model in ("t5-3b", "t5-base", "ul2")]
    colour = "node => getComputedStyle(node).getPropertyValue('--colour')"
    in_table = {row.inner_text(): row.evaluate(colour) for row in page.locator(".overview .system").all()}
    assert len(set(in_table.values())) == 4
    for point in page.locator(".panel circle").all():
        assert point.evaluate(colour) == in_table[point.text_content().partition(":")[0]]
    assert page.locator(".panel .curve").count() == 4
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_setting_that_varies_on_one_model_has_a_curve_for_each_value():
    run("half", table(4), count=2)
    run("all")
    for base, parameters in (("t5-small", 60), ("t5-base", 220)):
        trained(f"{base}-slow", "half", base, parameters, learning_rate=0.1)
        trained(f"{base}-fast", "all", base, parameters, learning_rate=0.2)
    assert lines() == {
        "By model size": {
            "parrot after training, trainer.learning_rate=0.2": {60: 100, 220: 100},
            "parrot after training, trainer.learning_rate=0.1": {60: 50, 220: 50},
        }
    }


def test_examples_are_the_axis_only_where_their_number_is_what_varies():
    run("half", table(4), count=2)
    run("all")
    trained("slow", "half", examples=500, learning_rate=0.1)
    trained("fast", "all", examples=1000, learning_rate=0.2)
    assert lines() == {}
    edit("sweep/fast/eval-1-all/results.json", lambda results: results["settings"]["reader"].update(added_later=True))
    trained("fast-untrained", "half", steps=0, learning_rate=0.2)
    trained("fast-brief", "half", steps=2, learning_rate=0.2)
    trained("fast-brief-again", "all", steps=2, seed=1, learning_rate=0.2)
    assert lines() == {
        "By training examples": {
            "t5-base, trainer.learning_rate=0.2": {0: 50, 32: 75, 1000: 100},
            "t5-base, trainer.learning_rate=0.1": {500: 50},
        }
    }


def test_each_of_two_sizes_has_one_colour_on_the_whole_page(page):
    table(4, half=lambda number: "ab"[number % 2])
    trained("1-large", run("half", count=2).name, "t5-large", 770_000_000)  # first in the table, last in all else
    trained("2-small", run("all").name, "t5-small", 60_000_000)
    show(page, "sweep")
    marks = page.locator(".system, .panel circle").evaluate_all("""marks => marks.map(mark => [
        mark.textContent.split(':')[0],
        mark.matches('circle') ? getComputedStyle(mark).fill : getComputedStyle(mark, '::before').color,
    ])""")
    assert page.locator(".panel circle").count() == page.locator(".legend .system").count() == 2
    assert len(set(map(tuple, marks))) == len({colour for _, colour in marks}) == 2
