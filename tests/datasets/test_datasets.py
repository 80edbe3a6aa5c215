import json
from pathlib import Path

import pytest

import narrkit
from narrkit import Dataset, InputError
from samples import LONG_TELLING, SHORT_TELLING, STORIES


def load(name, files, path=".", split=None, **settings):
    for file, text in files.items():
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).write_text(text, encoding="utf-8")
    return list(narrkit.load(Dataset, name, **settings).load(Path(path), split))


FAIRYTALES = {
    "data-by-train-split/section-stories/val/mill-story.csv": "section,text\n1,One.\n2,Two.\n3,Three.\n",
    "data-by-train-split/questions/val/mill-questions.csv": (
        "question_id,local-or-sum,cor_section,attribute1,question,ex-or-im1,answer1,answer2,answer4\n"
        '1,summary,"1, 3",feeling,Why?,implicit,sad,and tired,None\n'
    ),
}


def test_fairytaleqa_joins_the_cited_sections_and_takes_one_answer_from_each_writer():
    (question,) = load("fairytaleqa", FAIRYTALES, split="val")
    assert (question.passage, question.references, question.story_id) == ("One.\n\nThree.", ("sad", "None"), "mill")
    assert question.slices == {"element": "feeling", "explicitness": "implicit", "scope": "summary"}


def test_a_wrong_split_or_folder_is_named():
    with pytest.raises(InputError, match="Did you mean val"):
        load("fairytaleqa", FAIRYTALES, split="valid")
    with pytest.raises(InputError, match=r"no qaps\.csv"):
        load("narrativeqa", {}, split="test")


def test_narrativeqa_filters_by_split_and_kind():
    files = {
        "documents.csv": "document_id,set,kind\na,test,movie\nb,test,gutenberg\nc,train,movie\n",
        "third_party/wikipedia/summaries.csv": "document_id,set,summary\na,test,Film.\nb,test,Book.\nc,train,Old.\n",
        "qaps.csv": "document_id,set,question,answer1,answer2\na,test,Who?,x,y\nb,test,Why?,x,y\nc,train,How?,x,y\n",
    }
    assert [question.passage for question in load("narrativeqa", files, split="test")] == ["Film.", "Book."]
    assert [question.id for question in load("narrativeqa", files, split="test", kind="gutenberg")] == ["b/1"]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("a.csv", "story,question,answer1,Answer 2,answer3,level\nS.,Q?,1.50,b,,easy\n"),
        ("a.csv", 'story,question,answers,level\nS.,Q?,"[""1.50"", ""b""]",easy\n'),
        ("a.jsonl", '{"story": "S.", "question": "Q?", "answers": [1.50, "b"], "level": "easy"}\n'),
    ],
)
def test_a_table_takes_answers_in_every_form_and_other_columns_as_slices(file, text):
    (question,) = load("table", {file: text}, file)
    assert (question.references, question.slices) == (("1.50", "b"), {"level": "easy"})


def test_accents_and_spaces_have_one_spelling():
    (question,) = load("table", {"a.csv": "story,question,answer\nS.,Who\xa0ran?,Zoe\u0308\n"}, "a.csv")
    assert (question.text, question.references) == ("Who ran?", ("Zoë",))


def test_a_row_without_a_story_is_named():
    with pytest.raises(InputError, match="row 3 has no story"):
        load("table", {"a.csv": "story,question\nS.,Q?\n,Q?\n"}, "a.csv")


def test_squality_pairs_every_two_accounts_shorter_first():
    topic = {"responses": [{"response_text": text} for text in ("A long account.", "Short.", "Middling.")]}
    line = json.dumps({"metadata": {"passage_id": "7"}, "questions": [topic, topic]})
    pairs = load("squality", {"train.jsonl": line})
    assert len(pairs) == 2 * len(load("squality", {}, plots_only=True)) == 6
    assert {(len(pair.text) < len(pair.parallel), pair.story_id) for pair in pairs} == {(True, "squality-7")}


def test_narrasum_has_paragraph_marks_and_some_missing_tellings():
    lines = [
        {"id": "a", "summary": "Short.", "document": "One.|||||Two."},
        {"id": "b", "summary": "Only.", "document": ""},
    ]
    pairs = load("narrasum", {"train.jsonl": "\n".join(map(json.dumps, lines)), "test.jsonl": "never read"})
    assert [(pair.text, pair.parallel) for pair in pairs] == [("Short.", "One.\n\nTwo."), ("Only.", "")]


def test_a_folder_of_stories_is_paired_up_and_none_is_lost():
    files = {
        "s/long.txt": LONG_TELLING,
        "s/short.txt": SHORT_TELLING,
        "s/kite.txt": STORIES["kite"],
        "s/kite2.md": STORIES["kite"],
    }
    pair, kite, copy = load("texts", files, "s")
    assert (pair.text, pair.parallel) == (SHORT_TELLING, LONG_TELLING)
    assert (kite.parallel, kite.story_id) == ("", copy.story_id)


def test_the_whole_story_can_be_the_passage():
    (question,) = load("fairytaleqa", FAIRYTALES, split="val", context="story")
    assert question.passage == "One.\n\nTwo.\n\nThree."
    files = {
        "documents.csv": "document_id,set,kind\na,test,movie\n",
        "third_party/wikipedia/summaries.csv": "document_id,set,summary\na,test,Film.\n",
        "qaps.csv": "document_id,set,question,answer1,answer2\na,test,Who?,x,y\n",
    }
    with pytest.raises(InputError, match="download_stories"):
        load("narrativeqa", files, split="test", context="story")
    files["tmp/a.content"] = "<html><body><pre><b>PETRA</b> sells\nthe mill.</pre></body></html>"
    assert load("narrativeqa", files, split="test", context="story")[0].passage == "PETRA sells the mill."
