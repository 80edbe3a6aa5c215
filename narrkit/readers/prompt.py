"""A language model as a reader."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveInt

from narrkit.core.errors import InputError
from narrkit.core.interfaces import LoadSplit, Reader
from narrkit.core.progress import log
from narrkit.core.records import Answer, Chat, Completion, Decoding, Question
from narrkit.core.storage import digest
from narrkit.models.info import ModelInfo
from narrkit.models.model import Model
from narrkit.qa.multiple_choice import LETTERS, as_option, option_lettered, option_picked
from narrkit.readers import citations
from narrkit.readers.answerability import answerability
from narrkit.readers.few_shot import Examples
from narrkit.readers.option_order import shuffled
from narrkit.readers.option_scoring import Normalization, ScoringRequest, likeliest_options
from narrkit.text.final_answer import final_answer, last_match
from narrkit.text.templates import QA_TEMPLATE, check_template, fill

T5_TEMPLATE = "question: {question} context: {passage}"
_CHAT = "{passage}\n\nAnswer this question about the story in a few words: {question}"
_PLAIN = "Story: {passage}\n\nQuestion: {question}\nAnswer:"
_PLAIN_LETTER = "Story: {passage}\n\nQuestion: {question}\n{choices}\nAnswer:"
_CHAT_LETTER = "{passage}\n\nQuestion: {question}\n{choices}\n\nReply with only the letter of the right option."

_EXPLANATION_TOKENS = 1024
_MIN_PARAMETERS_FOR_LETTERS = 1e9
"""A smaller chat model may do no better than chance by letter. Even the smallest Flan-T5 is well above chance."""


@dataclass
class PromptReader(Reader):
    """Asks a language model, with the template that suits its family or with yours."""

    speed_settings = ("choose", "normalize")  # a run with options is identified by `choosing`, and others ignore them

    model: Model = Model.default("google/flan-t5-base")
    """Any local or served language model."""
    template: str | None = None
    """The prompt, with {passage}, {question} and optionally {choices}. By default, one that suits the model."""
    max_tokens: PositiveInt = 64
    """The token limit of a reply. One that reaches it before giving an answer is retried with 1,024 tokens more."""
    beams: PositiveInt = 1
    """The beam width. 1 is greedy decoding."""
    temperature: NonNegativeFloat = 0.0
    """Above 0, replies are sampled with the job's seed."""
    system: str = ""
    """A system prompt. A model with no chat format gets it as the first paragraph."""
    stop: list[str] | str = field(default_factory=list)
    """Stop strings. A reply ends before the first of them."""
    multiline: bool = False
    """Take the whole reply as the answer, and not one line of it."""
    answer_pattern: str | None = None
    """A regular expression for the final answer after a chain of thought. Its last match's first group is taken."""
    shots: NonNegativeInt = 0
    """The number of few-shot examples, which the seed draws."""
    examples: str = "train"
    """Where few-shot examples are drawn from: a split of the data, or a table's file."""
    choose: Literal["auto", "likelihood", "letter", "nearest"] = "auto"
    """How to pick an option. `auto` is by letter for Flan-T5 and chat models from 1B up, else by likelihood."""
    normalize: Literal["auto", "none", "token", "character"] = "auto"
    """What an option's log-likelihood is divided by. Setting it makes `choose=auto` pick by likelihood."""
    shuffle: bool = False
    """List the options in an order that the seed draws. Those such as "All of the above" stay in place."""

    _seed: int = field(default=0, init=False, repr=False, compare=False)
    _drawn: Examples | None = field(default=None, init=False, repr=False, compare=False)
    _has_warned: bool = field(default=False, init=False, repr=False, compare=False)

    def check(self) -> None:
        if self.template is not None:
            check_template(self.template, ["passage", "question"], ["choices"])
        try:
            re.compile(self.answer_pattern or "")
        except re.error as error:
            raise InputError(f"reader.answer_pattern is not a regular expression ({error}). Fix it.") from error
        if self.examples != "train" and not self.shots:
            log.warning("reader.examples is not used while reader.shots is 0.")
        self.model.require(self._decoding.needs)
        if self.choose == "likelihood":
            self.model.require({"scoring"})

    def set_up(self, seed: int, load_split: LoadSplit | None) -> None:
        self._seed = seed
        self._drawn = Examples(self.examples, self.shots, seed, load_split) if self.shots else None

    @property
    def ignores_seed(self) -> bool:
        """If so, a sweep runs it once for all its seeds."""
        return not (self.temperature or self.shots or self.shuffle)

    def signature(self) -> str:
        parts = [f"shots={self.shots}@{self._examples.fingerprint()}"] if self.shots else []
        if self.shuffle:
            parts.append("shuffled")
        if self.temperature:
            parts.append(f"temperature={self.temperature}")
        if self.answer_pattern:
            parts.append(f"pattern={digest(self.answer_pattern)[:8]}")
        return ",".join(parts)

    def choosing(self) -> str:
        if self._method == "letter":
            return "letter,scored" if self._scores_options else "letter,written"
        if self._method == "likelihood" and self._normalization != "none":
            return f"likelihood,per-{self._normalization}"
        return self._method

    def prompt_text(self, question: Question) -> str:
        return self.model.render(self._prompt(question))

    def fits(self, question: Question) -> bool:
        prompt, reply_tokens = self._prompt(question), self._max_reply_tokens(question)
        if self.model.fits(prompt, reply_tokens):
            return True
        if self.shots:
            self._check_room_beside_examples(question, reply_tokens)
        return False

    def answer(self, questions: Sequence[Question]) -> list[Answer]:
        scored = iter(self._score([question for question in questions if self._is_scored(question)]))
        generated = iter(self._generate([question for question in questions if not self._is_scored(question)]))
        return [next(scored if self._is_scored(question) else generated) for question in questions]

    def answerability(self, questions: Sequence[Question]) -> list[float | None]:
        return answerability(self.model, questions)

    def _score(self, questions: Sequence[Question]) -> list[Answer]:
        requests = []
        for question in questions:
            options = self._as_shown(question).choices
            replies = list(LETTERS[: len(options)]) if self._wants_letter(question) else options
            requests.append(ScoringRequest(self._prompt(question), options, replies))
        return likeliest_options(self.model, requests, self._normalization) if requests else []

    def _generate(self, questions: Sequence[Question]) -> list[Answer]:
        """A reply that the token limit cuts off before its answer is generated again, with room to explain."""
        prompts = list(map(self._prompt, questions))
        completions = self._completions(prompts, self.max_tokens)
        answers = list(map(self._answer_in, questions, completions))

        higher_limit = self.max_tokens + _EXPLANATION_TOKENS
        cut_off = [index for index, answer in enumerate(answers) if not answer.text and not completions[index].finished]
        retried = [index for index in cut_off if self.model.fits(prompts[index], higher_limit)]
        completions = self._completions([prompts[index] for index in retried], higher_limit)
        for index, completion in zip(retried, completions, strict=True):
            answers[index] = self._answer_in(questions[index], completion)
        return answers

    def _completions(self, prompts: Sequence[Chat], max_tokens: int) -> list[Completion]:
        if not prompts:
            return []
        one_line = not (self.multiline or self.answer_pattern or self.model.info.is_chat)
        decoding = replace(self._decoding, max_tokens=max_tokens, one_line=one_line)
        if not self.temperature or self.model.backend.served:
            return [completion for (completion,) in self.model.generate(prompts, decoding)]
        # A local batch shares one random stream, so each sample would depend on the other questions in it.
        completions = []
        for prompt in prompts:
            seed = int(digest(f"{self._seed}/{prompt.request}"), 16) % 2**31
            completions += self.model.generate([prompt], replace(decoding, seed=seed))[0]
        return completions

    def _answer_in(self, question: Question, completion: Completion) -> Answer:
        text, shown = completion.text, self._as_shown(question)
        if self._cites(question):
            text = final_answer(citations.without_citations(text))
        elif self.answer_pattern:
            text = last_match(self.answer_pattern, text) if completion.finished else ""
        elif self.model.info.is_chat and not self.multiline and not self._wants_letter(question):
            text = final_answer(text)
        answer = Answer(text, completion.confidence, reply=completion.raw or completion.text)
        if self._cites(question):
            return citations.with_cited_evidence(question, answer, completion.text)
        if not self._wants_letter(question):
            return as_option(shown, answer)
        # An unfinished reply may be going through the options, so only a letter that it declares counts.
        pick = option_picked if completion.finished else option_lettered
        return replace(answer, text=pick(text, shown.choices) or "")

    @property
    def _decoding(self) -> Decoding:
        typed = [self.stop] if isinstance(self.stop, str) else self.stop
        stop = tuple(text.replace("\\n", "\n") for text in typed if text)
        return Decoding(self.max_tokens, beams=self.beams, temperature=self.temperature, seed=self._seed, stop=stop)

    @property
    def _scores_options(self) -> bool:
        """Whether an option is picked by log-likelihood, and not from a generated reply."""
        needs_a_reply = self.choose == "nearest" or self.temperature or self.answer_pattern
        return self.choose == "likelihood" or (not needs_a_reply and self.model.can({"scoring"}))

    @property
    def _method(self) -> str:
        if self.choose != "auto":
            return self.choose
        if not self._scores_options:
            return "letter"
        return "letter" if self.normalize == "auto" and _can_pick_letters(self.model.info) else "likelihood"

    @property
    def _normalization(self) -> Normalization:
        if self._method != "likelihood":
            return "none"
        if self.normalize != "auto":
            return self.normalize
        return "none" if self.choose == "likelihood" else "character"

    def _is_scored(self, question: Question) -> bool:
        return bool(question.choices) and self._scores_options

    def _wants_letter(self, question: Question) -> bool:
        if not question.choices or self._method != "letter":
            return False
        # In a list such as "A. C", "B. A", a letter could mean either option, so the options' own text is scored.
        labels = set(LETTERS[: len(question.choices)])
        is_ambiguous = any(option.upper() in labels for option in question.choices)
        return not (is_ambiguous and self.choose == "auto" and self._scores_options)

    def _cites(self, question: Question) -> bool:
        """A prompt or a reply format of the user's own is left as it is."""
        has_own_format = self.template or self.multiline or self.answer_pattern or self.shots
        if not question.wants_citation or question.choices or has_own_format:
            return False
        return self.model.info.is_chat and not self.model.info.trained_template

    def _max_reply_tokens(self, question: Question) -> int:
        if self._is_scored(question) and not self._wants_letter(question):
            return max(len(option.encode()) for option in question.choices) + 1  # no token is less than a byte
        return self.max_tokens

    def _as_shown(self, question: Question) -> Question:
        return shuffled(question, self._seed) if self.shuffle else question

    @property
    def _examples(self) -> Examples:
        if self._drawn is None:  # a reader that is used outside a job
            self._drawn = Examples(self.examples, self.shots, self._seed, None)
        return self._drawn

    def _prompt(self, question: Question) -> Chat:
        system = self.system.replace("\\n", "\n")
        if self._cites(question):
            return citations.prompt(question, system)
        examples = self._examples.before(question) if self.shots else []
        turns = tuple((self._request(example), self._reference_reply(example)) for example in examples)
        return Chat(self._request(question), system, turns)

    def _request(self, question: Question) -> str:
        wants_letter = self._wants_letter(question)
        template = self.template or self._default_template(wants_letter)
        if wants_letter and "{choices}" not in template:
            template = template.replace("{question}", "{question}\n{choices}")
        options = zip(LETTERS, self._as_shown(question).choices, strict=False)
        choices = "\n".join(f"{letter}. {option}" for letter, option in options)
        return fill(template, passage=question.passage, question=question.text, choices=choices)

    def _reference_reply(self, example: Question) -> str:
        if self._wants_letter(example):
            return LETTERS[self._as_shown(example).choices.index(example.references[0])]
        return example.references[0]

    def _default_template(self, wants_letter: bool) -> str:
        info = self.model.info
        if wants_letter:
            return _CHAT_LETTER if info.is_chat else _PLAIN_LETTER
        if "{question}" in info.trained_template:
            return info.trained_template
        if info.is_seq2seq:  # the original T5 learnt SQuAD in a format of its own
            return QA_TEMPLATE if info.family == "flan-t5" else T5_TEMPLATE
        if not info.is_chat:
            return _PLAIN
        # "in a few words" would undo either setting.
        return QA_TEMPLATE if self.multiline or self.answer_pattern else _CHAT

    def _check_room_beside_examples(self, question: Question, reply_tokens: int) -> None:
        """Report it if the story would fit but for the few-shot examples."""
        advice = "Lower reader.shots, choose shorter examples, or raise model.max_input if the model allows it."
        prompt, without_story = self._prompt(question), self._prompt(replace(question, passage=""))

        def is_crowded_out(chat: Chat) -> bool:
            return self.model.fits(replace(chat, examples=()), reply_tokens) and not self.model.fits(chat, reply_tokens)

        if is_crowded_out(without_story):
            raise InputError(f"{self.shots} examples leave {self.model.id} no room for the story. {advice}")
        if not self._has_warned and is_crowded_out(prompt):
            self._has_warned = True
            log.warning("The examples leave too little room, so some stories are read in parts. %s", advice)


def _can_pick_letters(info: ModelInfo) -> bool:
    if info.trained_template:
        return False
    is_small = info.parameters is not None and info.parameters < _MIN_PARAMETERS_FOR_LETTERS
    return info.family == "flan-t5" or (info.is_chat and not is_small)
