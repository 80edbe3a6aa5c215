"""`generator=edgar-chain`: the paper's loop with a direct question and a filter."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from narrkit import Decoding, Ending, slot
from narrkit_edgar.additions.filters import Screen
from narrkit_edgar.additions.qa_chain import Chain, ChainedQuestion
from narrkit_edgar.characters import find_characters
from narrkit_edgar.draft import Draft
from narrkit_edgar.edgar_system import Attempt, Edgar
from narrkit_edgar.question_generation import WhyQuestion

CHARACTERS_PER_TOKEN = 4


@dataclass
class ChainEdgar(Edgar):
    """Writes step by step, and shows the model the questions and answers so far."""

    screen: Screen = slot(Screen, "words")
    """Filters the drafts or answers before they are ranked."""
    ask_directly: bool = True
    """First ask why the earliest event itself happened, and use inferences only if that gets no usable answer."""

    def prompt_tokens(self, ending: Ending) -> int | None:
        """If no step is tried twice. Each asks one question and samples its answers, and every prompt is much alike."""
        requests = self.steps * (1 + getattr(self.answerer, "answers", 1))
        prompt = self.model.render(Chain(ending.text).answer_prompt("Why?"))
        return requests * len(prompt) // CHARACTERS_PER_TOKEN if self.model.backend.served else None

    def _question_sets(self, draft: Draft, window: Sequence[str], seed: int) -> Iterator[Sequence[WhyQuestion]]:
        chain = Chain.of(draft, self.window)
        if self.ask_directly:
            (character,) = find_characters(["Who is the story about?"], window, self.reader)
            yield [ChainedQuestion(self._direct_question(chain), character, chain=chain)]
        for questions in super()._question_sets(draft, window, seed):
            yield [ChainedQuestion(question.text, question.character, chain=chain) for question in questions]

    def _direct_question(self, chain: Chain) -> str:
        """The model's own question about the last event of the chain."""
        # Left to choose, a model also asks how, and the answer to that is the same event in more words.
        ((reply,),) = self.model.generate([chain.question_prompt("Why")], Decoding(max_tokens=36, one_line=True))
        question, question_mark, _ = reply.text.removeprefix("Why ").partition("?")  # a server may repeat the prefill
        return f"Why {question}?" if question_mark else "Why did this happen?"

    def _answer(self, attempt: Attempt, draft: Draft, window: Sequence[str]) -> dict[str, str]:
        question_of = super()._answer(attempt, draft, window)
        return {event: question_of[event] for event in self.screen.keep(list(question_of), draft.sentences)}
