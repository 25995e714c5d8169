import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.language.abbreviations import abbreviations_in
from knowledge.language.glossary import subjects_in
from knowledge.language.parts import questions_in


@pytest.mark.parametrize(
    ("message", "asked"),
    [
        ("When is payday and how do I change my bank?", ["When is payday", "how do I change my bank?"]),
        ("Is there a gym? Also, can I bring a guest", ["Is there a gym?", "can I bring a guest"]),
        ("Is there a pension? And what about dental", ["Is there a pension?", "what about dental"]),
        ("1. Who approves leave?\n2. Where is the form?", ["Who approves leave?", "Where is the form?"]),
        ("給料日はいつですか？あと、賞与はありますか", ["給料日はいつですか？", "賞与はありますか"]),
        ("Is the limit for hotels and meals the same?", ["Is the limit for hotels and meals the same?"]),
        ("Can I expense a taxi? Any ideas? What now?", ["Can I expense a taxi?"]),
        ("日当はいくらで、申請はいつまでですか？", ["日当はいくら", "申請はいつまでですか？"]),
        ("前払いですか、それとも後払いですか？", ["前払いですか、それとも後払いですか？"]),
        ("I lost my badge. Who do I call?", ["Who do I call?"]),
    ],
)
def test_message_is_cut_into_the_things_that_it_asks(message, asked):
    assert questions_in(message)[1] == asked


@given(
    st.lists(st.sampled_from(["who pays", " and ", "? ", "？", ". ", "\n", "休めますか", "also ", "1."])).map("".join)
)
def test_parts_are_few_and_not_empty(message):
    asked = questions_in(message)[1]
    assert len(asked) <= 3 and all(part.strip() for part in asked)


@pytest.mark.parametrize("text", ["how much PTO", "Vacations?", "有給は何日", "年次有給休暇"])
def test_glossary_gives_one_subject_for_all_its_names(text):
    assert [subject.en[0] for subject in subjects_in(text)] == ["annual leave"]


def test_abbreviation_is_taken_only_where_the_initials_fit():
    text = "Get an Authority to Operate (ATO) from the Office of General Counsel (OGC) or a manager (ASAP)."
    assert [each.en for each in abbreviations_in(text)] == [
        ("authority to operate", "ato"),
        ("office of general counsel", "ogc"),
    ]
