import csv
import io
import json
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from narrkit import InputError
from narrkit.documents.sheets import as_csv
from narrkit.documents.tables import read_list, read_table

ROWS = [{"story": 'Zoë said, "No;\nnever."', "answer": "007"}, {"story": "It cost 1,200.", "answer": "None"}]


def saved(rows, separator=",", header=("story", "answer"), above=(), end="\n"):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, lineterminator=end).writerows(
        [*above, header, *(row.values() for row in rows)]
    )
    return stream.getvalue()


def cells(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [row.cells for row in read_table(Path(name), ["story", "answer"])]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", saved(ROWS)),
        ("a.CSV", saved(ROWS, ";")),
        ("a.tsv", saved(ROWS, "\t")),
        ("a.csv", saved(ROWS).replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.csv", saved(ROWS, ";").encode("cp1252")),
        ("a.txt", saved(ROWS, "\t").encode("utf-16")),
        ("a.csv", saved(ROWS, header=(" Story ", "ANSWER"), above=[("My quiz",), ()]) + ",\n\n"),
        ("a.json", json.dumps(ROWS)),
        ("a.jsonl", "\ufeff" + "\r\n\r\n".join(map(json.dumps, ROWS))),
    ],
)
def test_a_table_as_people_save_it(name, content):
    assert cells(name, content) == ROWS


def test_a_workbook_with_a_title_and_a_second_sheet():
    book = openpyxl.Workbook()
    book.active.append(["notes"])
    sheet = book.create_sheet()
    for row in [["Quiz"], [], ["Story", "Answer"], *(list(row.values()) for row in ROWS), ["Seven came.", 7]]:
        sheet.append(row)
    book.save("a.xlsx")
    assert cells("a.xlsx", Path("a.xlsx").read_bytes()) == [*ROWS, {"story": "Seven came.", "answer": "7"}]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text('ab,;|\t"\né', min_size=1).map(lambda text: f"x{text}x"), min_size=2, max_size=2),
    st.sampled_from(",;\t|"),
)
def test_any_cell_survives_any_separator(texts, separator):
    rows = [dict(zip(("story", "answer"), texts, strict=True))]
    assert cells("a.csv", saved(rows, separator)) == rows


def test_a_whole_book_fits_in_a_cell():
    rows = [{"story": "word " * 100_000 + "end", "answer": "end"}]
    assert cells("a.csv", saved(rows)) == rows


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "story,answer\n", "no rows"),
        ("a.csv", "story,anwser\nx,y\n", "Rename 'anwser' to 'answer'"),
        ("a.csv", "story_id,text,answer\n1,x,y\n", "Give it the headings story, answer"),
        ("a.csv", "story,answer,Answer\nx,y,z\n", "more than one column 'answer'"),
        ("a.csv", "story,answer\nOnce, a goat,y\n", "row 2 has 'y' under no heading"),
        ("a.csv", 'story,answer\nx,y\n"open,y\nx,y\n', "row 3 has a stray quotation mark"),
        ("a.jsonl", '{"story": "x", "answer": "y"}\n{"story"\n', "line 2 is not valid JSON"),
        ("a.jsonl", '{"story": "x"}\n', "line 1 has no column 'answer'"),
        ("a.xlsx", "story,answer\n", "not what its name says"),
        ("a.csv", b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x81", "not plain text"),
    ],
)
def test_a_faulty_table_is_named_with_its_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        cells(name, content)


def test_a_list_is_lines_or_a_column():
    Path("a.txt").write_bytes(b"One, two.\r\n\r\n Three. \r\n")
    Path("a.csv").write_text('Ending\n"One, two."\nThree.\n')
    Path("b.csv").write_text("Ending\nOne, two.\nThree.\n")
    for name in ("a.txt", "a.csv", "b.csv"):
        assert read_list(Path(name), "ending") == ["One, two.", "Three."]


def test_text_that_looks_like_a_formula_is_written_as_text():
    assert as_csv([{"a": "=1+1", "b": -2.5}]).splitlines() == ["a,b", "'=1+1,-2.5"]
