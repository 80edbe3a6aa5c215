"""A language model as a questioner."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import PositiveInt

from narrkit.core.errors import unknown
from narrkit.core.interfaces import Questioner
from narrkit.core.records import Chat, Decoding, QuestionRequest, WrittenQuestion
from narrkit.models.model import Model
from narrkit.text.elements import ELEMENTS
from narrkit.text.final_answer import final_answer, without_markup
from narrkit.text.index import index_of
from narrkit.text.templates import QA_TEMPLATE, check_template, fill

ANSWER_TEMPLATE = "{passage}\n\nWrite a question about this text whose answer is: {answer}"
ELEMENT_TEMPLATE = "{passage}\n\nWrite a question about this text that asks {element}."
_CHAT_RULES = " Name the characters, and use no pronoun in place of a name."
_CHAT_ANSWER_TEMPLATE = f"{ANSWER_TEMPLATE}\n\nReply with only the question.{_CHAT_RULES}"
_CHAT_ELEMENT_TEMPLATE = (
    f'{ELEMENT_TEMPLATE}{_CHAT_RULES} Reply with two lines: "Question:" and the question, '
    'then "Answer:" and its answer in a few words.'
)

_BASE_MODEL = "google/flan-t5-base"
_SHIPPED_ADAPTER = "questioner-flan-t5-base"

_QUESTION = re.compile(r"^(?:\d[.)] +)?(?:.*\bquestion(?: is)?: *|q: *)?(?P<text>.*\?)", re.IGNORECASE | re.MULTILINE)
_AFTER_QUESTION = re.compile(r'^["”]?\s*(?:A: *)?')
_ANY_ELEMENT = "about something that it tells"


@dataclass
class PromptQuestioner(Questioner):
    """Asks a language model for a question, with the templates that suit it or with yours."""

    model: Model = Model.default(_BASE_MODEL, adapter="auto")
    """Any local or served language model. `adapter=auto` is the shipped adapter for Flan-T5-base, or else `none`."""
    answer_template: str | None = None
    """The prompt for a given answer, with {passage} and {answer}. By default, one that suits the model."""
    element_template: str | None = None
    """The prompt for an element, with {passage} and {element}. If the reply has no answer, the model is asked."""
    max_tokens: PositiveInt = 96
    """The token limit of a reply."""
    beams: PositiveInt = 1
    """The beam width. 1 is greedy decoding."""

    def __post_init__(self) -> None:
        if self.model.adapter == "auto":
            takes_shipped = self.model.id == _BASE_MODEL and not self.model.backend.served
            self.model = replace(self.model, adapter=_SHIPPED_ADAPTER if takes_shipped else "none")

    def check(self) -> None:
        if self.answer_template is not None:
            check_template(self.answer_template, ["passage", "answer"])
        if self.element_template is not None:
            check_template(self.element_template, ["passage", "element"])
        self.model.require(Decoding(beams=self.beams).needs)

    def write(self, requests: Sequence[QuestionRequest]) -> list[WrittenQuestion]:
        requests = list(map(self._cut_to_fit, requests))
        replies = self._replies(list(map(self._prompt, requests)))
        written = list(map(_question_in, replies, requests))

        unanswered = [place for place, question in enumerate(written) if question.text and not question.answer]
        prompts = []
        for place in unanswered:
            prompts.append(Chat(fill(QA_TEMPLATE, passage=requests[place].passage, question=written[place].text)))
        for place, reply in zip(unanswered, self._replies(prompts), strict=True):
            answer = final_answer(reply)
            written[place] = WrittenQuestion(written[place].text if answer else "", answer)
        return written

    def _replies(self, prompts: Sequence[Chat]) -> list[str]:
        decoding = Decoding(self.max_tokens, beams=self.beams, one_line=not self.model.info.is_chat)
        return [reply.text for (reply,) in self.model.generate(prompts, decoding)]

    def _cut_to_fit(self, request: QuestionRequest) -> QuestionRequest:
        """Of a passage that is too long for the model, the part that is most relevant to the answer, or the first."""
        prompt = self._prompt(request)
        with_question = replace(prompt, request=prompt.request + " ?" * (0 if request.answer else self.max_tokens // 2))
        if self.model.fits(with_question, self.max_tokens):
            return request
        return replace(request, passage=next(index_of(request.passage).search(request.answer)).span.text)

    def _prompt(self, request: QuestionRequest) -> Chat:
        if request.answer:
            template = self.answer_template or self._default("answer_template", ANSWER_TEMPLATE, _CHAT_ANSWER_TEMPLATE)
        else:
            template = self.element_template or self._default(
                "element_template", ELEMENT_TEMPLATE, _CHAT_ELEMENT_TEMPLATE
            )
        return Chat(prompt_for(template, request))

    def _default(self, setting: str, plain: str, for_chat: str) -> str:
        """The template that the model was trained with, or else the one for its sort."""
        trained = {} if self.model.backend.served else self.model.objective
        return trained.get(setting) or (for_chat if self.model.info.is_chat else plain)


def prompt_for(template: str, request: QuestionRequest) -> str:
    if request.element and request.element not in ELEMENTS:
        raise unknown("element", request.element, ELEMENTS)
    element = ELEMENTS.get(request.element, _ANY_ELEMENT)
    return fill(template, passage=request.passage, answer=request.answer, element=element)


def _question_in(reply: str, request: QuestionRequest) -> WrittenQuestion:
    """The reply's first line with a question mark, or else its first line. What follows the question is its answer."""
    text = without_markup(reply)
    found = _QUESTION.search(text)
    if not found:
        return WrittenQuestion(final_answer(text), request.answer)
    rest = _AFTER_QUESTION.sub("", text[found.end() :])
    return WrittenQuestion(found["text"].strip('"“ '), request.answer or final_answer(rest))
