from dataclasses import dataclass

import pytest

import narrkit
from narrkit import Answer, Reader
from samples import STORIES


@dataclass
class Says(Reader):
    text: str
    verdict: float | None = None

    def answer(self, questions):
        return [Answer(self.text, 0.9) for _ in questions]

    def answerability(self, questions):
        assert self.text != "never verified"
        return [self.verdict] * len(questions)


@pytest.mark.parametrize("refusal", ["unanswerable", "I don’t know.", "The story does not say who."])
def test_a_refusal_is_not_found_and_has_no_evidence(refusal):
    answer = narrkit.ask(STORIES["mill"], "Who owned the mill?", reader=Says(refusal, verdict=0.9))
    assert (answer.text, answer.found, answer.evidence) == (refusal, False, ())


@pytest.mark.parametrize(("verdict", "found"), [(None, [True, False]), (0.7, [True, True]), (0.6, [False, False])])
def test_the_readers_verdict_takes_the_place_of_word_overlap(verdict, found):
    questions = ["Who owned the mill?", "Name the grey-bearded proprietor whom Anton obliged."]
    assert [answer.found for answer in narrkit.ask(STORIES["mill"], questions, reader=Says("Petra", verdict))] == found


def test_an_evaluation_spends_no_time_on_verdicts(quiz):
    assert narrkit.evaluate(quiz, reader=Says("never verified")).results["failed"] == 0


def test_a_question_with_none_of_the_storys_words_is_not_found_whatever_the_verdict():
    assert not narrkit.ask(STORIES["mill"], "Who won the chess match?", reader=Says("Petra", 0.9)).found
