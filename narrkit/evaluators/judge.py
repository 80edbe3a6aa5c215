"""A language model as the judge of an answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import PositiveInt

from narrkit.core.errors import NarrkitError, UnavailableError, first_line
from narrkit.core.interfaces import Evaluator, model_name
from narrkit.core.progress import log
from narrkit.core.records import Chat, Completion, Decoding, JudgedScores, Prediction
from narrkit.core.storage import digest
from narrkit.models.model import Model
from narrkit.text.final_answer import yes_or_no
from narrkit.text.templates import check_template, fill

# What differs between answers comes last, so that the rest is a shared prefix.
_RUBRIC = """\
Grade a student's answer to a question about a story. The reference answers are right. The student's answer is right \
if it means the same as one of them, in whatever words, or gives its main point with more or less detail. It is wrong \
if it names another person, thing, place or reason, or misses the main point.

Question: {question}
Reference answers: {references}
Student's answer: {answer}

Is the student's answer right? Reply yes or no."""

_SERVED_TOKENS = 2048
_LOCAL_TOKENS = 512


@dataclass
class Judge(Evaluator):
    """Model-rated: 100 if a language model, given the question and the references, finds the answer right."""

    higher_is_better = ("judge",)
    score_range = (0, 100)

    model: Model = Model.default("HuggingFaceTB/SmolLM3-3B")
    """Any local or served model."""
    rubric: str = _RUBRIC
    """The prompt, with {question}, {references} and {answer}. It must ask for yes or no."""
    max_tokens: PositiveInt | None = None
    """The token limit of a reply. By default 2,048 if served. A local model gets 1, then 512 if that is no verdict."""

    def check(self) -> None:
        check_template(self.rubric, ["references", "answer"], ["question"])
        self.model.require()

    def protocol(self) -> str:
        length = f",max_tokens={self.max_tokens}" if self.max_tokens else ""
        return f"model-rated,{model_name(self.model)},rubric={digest(self.rubric)[:8]}{length}"

    def score(self, predictions: Sequence[Prediction]) -> list[dict[str, float]]:
        requests = [self._request(prediction) for prediction in predictions]
        verdicts = self._verdicts(list(dict.fromkeys(filter(None, requests))))
        scores: list[dict[str, float]] = []
        for prediction, request in zip(predictions, requests, strict=True):
            scores.append(verdicts[request] if request else _score_of_empty(prediction))
        return scores

    @property
    def _token_limits(self) -> list[int]:
        """Those to try in turn. A local model's first token is usually its verdict, and takes one forward pass."""
        if self.max_tokens:
            return [self.max_tokens]
        return [_SERVED_TOKENS] if self.model.backend.served else [1, _LOCAL_TOKENS]

    def _request(self, prediction: Prediction) -> Chat | None:
        """What the model is asked, unless the answer or the references are empty."""
        if not prediction.text.strip() or not any(prediction.references):
            return None
        question = prediction.question.text if prediction.question else ""
        references = " | ".join(dict.fromkeys(map(on_one_line, prediction.references)))
        answer = on_one_line(prediction.text)
        return Chat(fill(self.rubric, question=on_one_line(question), references=references, answer=answer))

    def _verdicts(self, requests: Sequence[Chat]) -> dict[Chat, dict[str, float]]:
        """The scores of each request, which are empty where the model gives no verdict."""
        scores: dict[Chat, dict[str, float]] = {request: {} for request in requests}
        failures = dict.fromkeys(requests, "it is too long for the model; raise its max_input")
        unsettled = list(requests)
        for limit in self._token_limits:
            asked = [request for request in unsettled if self.model.fits(request, limit)]
            unsettled = []
            for request, reply in zip(asked, replies_to(self.model, asked, Decoding(limit)), strict=True):
                if isinstance(reply, NarrkitError):
                    failures[request] = first_line(reply)
                else:
                    failures[request] = "the reply says neither yes nor no"
                    scores[request] = _scores_in(reply)
                if not scores[request] and (isinstance(reply, NarrkitError) or not reply.finished):
                    unsettled.append(request)
        for failure in dict.fromkeys(failures[request] for request in requests if not scores[request]):
            log.warning("%s did not judge an answer: %s.", self.model.id, failure)
        return scores


def replies_to(model: Model, requests: Sequence[Chat], decoding: Decoding) -> list[Completion | NarrkitError]:
    """A failed batch is halved, so that a request that a server filters costs no other its reply."""
    try:
        return [reply for (reply,) in model.generate(requests, decoding)]
    except UnavailableError:
        raise
    except NarrkitError as error:
        if len(requests) == 1:
            return [error]
    middle = len(requests) // 2
    return replies_to(model, requests[:middle], decoding) + replies_to(model, requests[middle:], decoding)


def _scores_in(reply: Completion) -> JudgedScores:
    is_right = yes_or_no(reply.text)
    return JudgedScores({} if is_right is None else {"judge": 100.0 * is_right}, reply.raw or reply.text)


def _score_of_empty(prediction: Prediction) -> dict[str, float]:
    """An empty answer is right only if a reference is empty too, and the other way round."""
    if not prediction.references:
        return {}
    return {"judge": 100.0 * (prediction.text.strip() in prediction.references)}


def on_one_line(text: str) -> str:
    """So that an answer or a story cannot pass for another line of the rubric."""
    return " ".join(text.split())
