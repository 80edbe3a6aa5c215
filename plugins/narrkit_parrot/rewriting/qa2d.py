"""Section 3.3 as in the paper: a QA2D model joins a question and its answer into a statement."""

from collections.abc import Sequence
from dataclasses import dataclass

from narrkit import BLANK, Decoding, Model, check_template, fill
from narrkit_parrot.statements import Rewriter, Statement

_STAND_IN = "XYZ"  # an answer that the model copies as it is
_DECODING = Decoding(max_tokens=96)


@dataclass
class Qa2dRewriter(Rewriter):
    """Rewrites a question with a QA2D checkpoint."""

    model: Model = Model.default("MarkS/bart-base-qa2d")
    template: str = "question: {question} answer: {answer}"
    """With {question} and {answer}."""

    def check(self) -> None:
        check_template(self.template, ["question", "answer"])
        self.model.require()

    def rewrite(self, questions: Sequence[str]) -> list[Statement]:
        prompts = [fill(self.template, question=question, answer=_STAND_IN) for question in questions]
        statements = []
        for question, (reply,) in zip(questions, self.model.generate(prompts, _DECODING), strict=True):
            fallback = Statement.after(question)
            is_usable = reply.finished and reply.text.count(_STAND_IN) == 1
            statements.append(
                Statement(reply.text.replace(_STAND_IN, BLANK), fallback.types) if is_usable else fallback
            )
        return statements
