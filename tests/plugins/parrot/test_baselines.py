from narrkit import Model, Narrative, Questioner, load
from narrkit_parrot.baselines import AnswerQuestionObjective
from samples import LONG_TELLING, SHORT_TELLING, ServedScripted

PAIR = Narrative(SHORT_TELLING, LONG_TELLING, "1", "miller")


def test_ae_qg_keeps_only_real_questions():
    model = Model("scripted", backend=ServedScripted(["What then?", "Not a question."]))
    found = AnswerQuestionObjective(load(Questioner, "prompt", model=model)).prepare([PAIR], seed=0)
    (example,) = found.examples
    assert example.input.startswith("question: What then? context: ")
    assert example.target in LONG_TELLING
    assert found.counts.total() == 2


def test_the_baseline_writes_its_questions_with_a_model_that_has_not_seen_the_benchmark():
    assert not AnswerQuestionObjective().questioner.model.has_adapter
