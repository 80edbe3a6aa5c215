"""Reads another system's answers, and finds the question that each belongs to."""

import json
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from narrkit.core.errors import InputError
from narrkit.core.progress import log
from narrkit.core.records import Question
from narrkit.datasets.table.cells import texts_in
from narrkit.datasets.table.layout import required_column
from narrkit.documents.columns import MissingColumnError
from narrkit.documents.tables import Row, Source, read_table
from narrkit.documents.text import read_text
from narrkit.text.words import rouge_tokens


@dataclass(frozen=True)
class GivenAnswer:
    """An answer in a file, with whatever the file says of its question. What it does not say is empty."""

    text: str
    where: str
    id: str = ""
    question: str = ""
    story: str = ""


def read_answers(source: Source, column: str | None = None) -> list[GivenAnswer]:
    """The answers in a table's `prediction` column or in the one named, or in SQuAD's `{id: answer}`."""
    headings = required_column("prediction", {"prediction": column} if column else {})
    try:
        rows = list(read_table(source, [headings]))
    except MissingColumnError as error:
        by_id = _answers_by_id(source)
        if by_id is None:
            raise InputError(f"{error} Or name the column of answers with --column.") from error
        return by_id
    return [_given_answer(row, headings) for row in rows]


def _given_answer(row: Row, headings: Sequence[str]) -> GivenAnswer:
    text = prediction_in(row, headings)
    return GivenAnswer(text, row.where, _cell(row, "id"), _cell(row, "question"), _cell(row, "story"))


def prediction_in(row: Row, headings: Sequence[str]) -> str:
    cell = next(row.cells[heading] for heading in headings if heading in row.cells)
    texts = texts_in([cell], row.where)
    if len(texts) > 1:
        raise InputError(f"{row.where} has {len(texts)} predictions. Keep one.")
    return "".join(texts)


def _cell(row: Row, role: str) -> str:
    for heading in required_column(role, {}):
        if row.get(heading):
            return row.get(heading)
    return ""


def _answers_by_id(source: Source) -> list[GivenAnswer] | None:
    document = None
    if isinstance(source, Path) and source.suffix.lower() == ".json":
        with suppress(ValueError):
            document = json.loads(read_text(source))
    if not isinstance(document, dict) or not all(isinstance(text, str) for text in document.values()):
        return None
    return [GivenAnswer(text, f"{source}, key '{key}'", id=key) for key, text in document.items()]


def match(answers: Sequence[GivenAnswer], wanted: Sequence[Question], dataset: Sequence[Question]) -> dict[str, str]:
    """The answer to each wanted question, by its id. Answers to the rest of the dataset are ignored."""
    ids = {question.id for question in dataset}
    has_questions = all(answer.question for answer in answers)
    if any(answer.id in ids for answer in answers) or (answers[0].id and not has_questions):
        matched = _by_id(answers, dataset)
    elif has_questions:
        matched = _by_question(answers, wanted, dataset)
    else:
        matched = _by_row(answers, wanted, dataset)
    missing = [question for question in wanted if question.id not in matched]
    if missing:
        raise InputError(
            f"{len(missing)} of {len(wanted)} questions have no answer, such as {_named(missing[0])}. "
            "Add them, with an empty prediction if the system gave none, or check --split, --sample and --limit."
        )
    return {question.id: matched[question.id].text for question in wanted}


def _by_id(answers: Sequence[GivenAnswer], dataset: Sequence[Question]) -> dict[str, GivenAnswer]:
    questions = {question.id: question for question in dataset}
    matched: dict[str, GivenAnswer] = {}
    for answer in answers:
        if answer.id not in questions:
            raise InputError(
                f"{answer.where} has the id '{answer.id}', and the data has no such question; its ids are like "
                f"'{dataset[0].id}'. Correct it, delete the row, or check --split."
            )
        question = questions[answer.id]
        if answer.question and plain_text(answer.question) != plain_text(question.text):
            raise InputError(
                f'{answer.where} answers "{answer.question}", but in the data that id is {_named(question)}. '
                "Correct the ids, or delete their column to match by question."
            )
        _assign(matched, question, answer)
    return matched


def _by_row(
    answers: Sequence[GivenAnswer], wanted: Sequence[Question], dataset: Sequence[Question]
) -> dict[str, GivenAnswer]:
    questions = wanted if len(answers) == len(wanted) else dataset
    if len(answers) != len(questions):
        raise InputError(
            f"There are {len(answers)} answers to {len(wanted)} questions, and not all have an id or a question. "
            "Add a column for either, so that the missing or extra ones can be named."
        )
    log.warning("The answers have no ids or questions, so they are taken to be in the data's order, unchecked.")
    return {question.id: answer for question, answer in zip(questions, answers, strict=True)}


def _by_question(
    answers: Sequence[GivenAnswer], wanted: Sequence[Question], dataset: Sequence[Question]
) -> dict[str, GivenAnswer]:
    """By row if every row has its own question, and otherwise by looking each question up."""
    keys = _Keys(answers, dataset)
    given_keys = [keys.of_answer(answer) for answer in answers]
    for questions in (wanted, dataset):
        if given_keys == [keys.of_question(question) for question in questions]:
            return {question.id: answer for question, answer in zip(questions, answers, strict=True)}
    candidates = defaultdict(list)
    for question in dataset:
        candidates[keys.of_question(question)].append(question)
    matched: dict[str, GivenAnswer] = {}
    for key, answer in zip(given_keys, answers, strict=True):
        found = candidates.get(key, [])
        if not found:
            raise InputError(
                f'{answer.where} answers "{answer.question}", which the data does not ask. '
                "Word it as the data does, delete the row, or check --split."
            )
        if len({question.passage for question in found}) > 1:
            raise InputError(
                f'The answers are not row for row with the data, which asks "{answer.question}" of several stories '
                f"({answer.where}). {_first_mismatch(answers, wanted)} Fix that, or add an id or a story column."
            )
        unanswered = [question for question in found if question.id not in matched]
        _assign(matched, (unanswered or found)[0], answer)
    return matched


class _Keys:
    """What a question is looked up by: its words, and its story too if the answers come with the data's stories."""

    def __init__(self, answers: Sequence[GivenAnswer], dataset: Sequence[Question]) -> None:
        given = {answer.story for answer in answers}
        known = {question.passage for question in dataset} if all(given) else set()
        plain = {story: plain_text(story) for story in given | known}
        are_the_datas = {plain[story] for story in given} <= {plain[story] for story in known}
        self._stories = plain if are_the_datas else {}

    def of_answer(self, answer: GivenAnswer) -> tuple[str, str]:
        return plain_text(answer.question), self._stories.get(answer.story, "")

    def of_question(self, question: Question) -> tuple[str, str]:
        return plain_text(question.text), self._stories.get(question.passage, "")


def _first_mismatch(answers: Sequence[GivenAnswer], questions: Sequence[Question]) -> str:
    for answer, question in zip(answers, questions, strict=False):
        if plain_text(answer.question) != plain_text(question.text):
            return f"{answer.where} is where the answer to {_named(question)} should be."
    return f"There are {len(answers)} answers to {len(questions)} questions."


def _assign(matched: dict[str, GivenAnswer], question: Question, answer: GivenAnswer) -> None:
    """The same answer may come again, as in a table with a row for each reference."""
    earlier = matched.setdefault(question.id, answer)
    if earlier.text != answer.text:
        raise InputError(f"{earlier.where} and {answer.where} are two answers to {_named(question)}. Keep one.")


def plain_text(text: str) -> str:
    """A text apart from its spacing, punctuation and letter case."""
    return "".join(rouge_tokens(text, stemmed=False))


def _named(question: Question) -> str:
    return f"question '{question.id}' (\"{question.text}\")"
