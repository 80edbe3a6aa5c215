import narrkit
from narrkit import BLANK, Model, Question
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
    reader = ParrotReader(Model("scripted", backend=Scripted(replies)), mask="{type} {blank}", pack=2)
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
