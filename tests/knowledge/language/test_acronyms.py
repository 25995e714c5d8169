import pytest

from graphs.answer.question import Question
from graphs.answer.vagueness import is_too_vague
from knowledge.audience import STAFF
from knowledge.evidence import Query
from knowledge.language.questions import leans_on_thread
from knowledge.language.terms import terms


@pytest.mark.parametrize(
    "text",
    [
        "How do I get IT help?",
        "What is the IT policy?",
        "what is the it policy",
        "IT?",
        "ＩＴのルール",
        "What are the US rules?",
    ],
)
def test_acronym_that_is_spelt_like_a_pronoun_is_a_subject(text):
    assert {"it", "us"} & set(terms(text))
    assert not is_too_vague(Question(text=text, audience=STAFF))


@pytest.mark.parametrize("text", ["How does it work?", "HOW DOES IT WORK?", "It is broken", "Help us"])
def test_pronoun_is_no_subject(text):
    assert is_too_vague(Question(text=text, audience=STAFF))


def test_question_about_it_does_not_point_back_at_the_thread():
    earlier = ("What is the hotel limit?",)
    assert not leans_on_thread(Query(text="How do I contact IT?", earlier=earlier))
    assert leans_on_thread(Query(text="How do I claim it?", earlier=earlier))
