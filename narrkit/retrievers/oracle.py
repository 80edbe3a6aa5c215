"""An upper bound for retrievers on a benchmark."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from narrkit.config.build import name_of, slot
from narrkit.core.errors import InputError
from narrkit.core.interfaces import Retriever
from narrkit.core.records import Passage, Question


@dataclass
class OracleRetriever(Retriever):
    """Searches with the question and its reference answers together. It is for benchmarks only."""

    needs_references = True

    base: Retriever = slot(Retriever, "lexical")
    """Does the search."""

    def signature(self) -> str:
        return f"base={name_of(self.base)}"

    def retrieve(self, questions: Sequence[Question], count: int) -> list[list[Passage]]:
        queries = []
        for question in questions:
            if not question.references:
                raise InputError(
                    f'retriever=oracle searches with the reference answer, and "{question.text:.60}" has none. '
                    "Choose another retriever, or evaluate on questions with answers."
                )
            query = " ".join([question.text, *question.references])
            queries.append(replace(question.without_references(), text=query))
        return self.base.retrieve(queries, count)
