import math
from dataclasses import dataclass

import narrkit
from narrkit import BLANK, Completion, Model, Question
from narrkit_parrot.reading_comprehension import ParrotReader
from narrkit_parrot.statements import Qa2dRewriter
from samples import Scripted


def test_a_qa2d_reply_without_the_answer_falls_back():
    rewriter = Qa2dRewriter(Model("scripted", backend=Scripted(["XYZ owned the mill.", "The mill."])))
    statements = rewriter.rewrite(["Who owned the mill?", "Where is it?"])
    assert [one.written("[{type}]") for one in statements] == ["[who] owned the mill.", "Where is it? [where]"]


def test_the_reader_asks_for_the_mask_and_answers_with_the_first_span():
    backend = Scripted([f"{BLANK} Petra {BLANK} the rest"])
    reader = ParrotReader(Model("scripted", backend=backend), template="{statement} | {passage}", mask="{type} {blank}")
    assert narrkit.ask("Petra owned the mill.", "Who owned the mill?", reader=reader).text == "Petra"
    assert backend.prompts == [f"who {BLANK} owned the mill. | Petra owned the mill."]
    assert reader.prompt_text(Question("Who owned the mill?", "Petra owned the mill.")) == backend.prompts[0]


def test_packed_questions_share_their_passage_and_a_short_reply_is_asked_again():
    replies = [f"Petra {BLANK} a flood", "only one", "Idris", "a kite"]
    model = Model("scripted", backend=Scripted(replies))
    reader = ParrotReader(model, mask="{type} {blank}", pack=2, pack_confidence=0)
    asked = [
        ("Who owned it?", "Mill."),
        ("Who flew it?", "Kite."),
        ("What broke it?", "Mill."),
        ("What flew?", "Kite."),
    ]
    answers = reader.answer([Question(*pair) for pair in asked])
    assert [answer.text for answer in answers] == ["Petra", "Idris", "a flood", "a kite"]
    assert [prompt.count(BLANK) for prompt in reader.model.backend.prompts] == [2, 2, 1, 1]
    assert reader.signature() == "pack=2"


@dataclass(frozen=True)
class Replaying(Scripted):
    """Its replies are whole completions."""

    def generate(self, model, prompts, decoding):
        return [[self.replies.pop(0)] for _ in prompts]


def packed_answers(*replies, **settings):
    model = Model("scripted", backend=Replaying(list(replies)))
    reader = ParrotReader(model, mask="{type} {blank}", pack=2, **settings)
    return reader.answer([Question("Who owned it?", "Mill."), Question("What broke it?", "Mill.")])


def test_each_answer_of_a_pack_has_its_own_confidence():
    reply = Completion(f"{BLANK}Petra{BLANK}a flood", -1.0, span_logprobs=(-0.1, -0.2, -3.0))
    answers = packed_answers(reply, pack_confidence=0)
    assert [(one.text, one.score) for one in answers] == [("Petra", math.exp(-0.2)), ("a flood", math.exp(-3.0))]


def test_only_the_doubtful_answer_of_a_pack_is_asked_again_and_is_then_kept_however_doubtful():
    reply = Completion(f"{BLANK}Petra{BLANK}Petra", -1.0, span_logprobs=(0.0, -0.1, -0.3))
    answers = packed_answers(reply, Completion("a flood", -2.0))
    assert [(one.text, one.score) for one in answers] == [("Petra", math.exp(-0.1)), ("a flood", math.exp(-2.0))]


def test_packed_answers_of_unknown_confidence_are_kept():
    answers = packed_answers(Completion(f"{BLANK}Petra{BLANK}a flood", 0.0, has_logprob=False))
    assert [answer.text for answer in answers] == ["Petra", "a flood"]


def test_a_pack_whose_reply_was_cut_short_is_asked_again():
    cut = Completion(f"{BLANK}Petra{BLANK}a", 0.0, finished=False)
    answers = packed_answers(cut, Completion("Petra", -1.0), Completion("a flood", -1.0))
    assert [answer.text for answer in answers] == ["Petra", "a flood"]
