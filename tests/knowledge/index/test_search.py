import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.features.documents.services import index_of
from knowledge.audience import OUTSIDERS, STAFF
from knowledge.evidence import Query
from knowledge.index import keywords
from knowledge.index.keywords import keywords_of, search_keywords
from knowledge.index.split import split
from knowledge.index.understanding import respelled, with_abbreviations
from knowledge.language.questions import standalone
from knowledge.language.sounds import english_sounds, katakana_sounds
from knowledge.language.terms import terms
from knowledge.ranking.wording import Wording
from knowledge.readers.document import Document, Section
from knowledge.readers.isolation import Reader

PAGES = {
    "leave.md": "# 休暇\n有給休暇を申請するには、人事ポータルを使います。",
    "vpn.md": "# Network\nInstall the VPN client.",
    "password.md": "# 認証\nパスワードは14文字以上です。",
    "4012.md": "# Errors\nERR-4012: renew the certificate.",
    "4021.md": "# Errors\nERR-4021: change the network.",
}


@pytest.fixture
def index(make_core, write_files):
    write_files("docs", PAGES)
    return index_of(make_core(documents=[{"path": "docs"}]))


@pytest.mark.parametrize(
    ("question", "page"),
    [("有給の申請方法は？", "leave.md"), ("ＶＰＮ", "vpn.md"), ("ﾊﾟｽﾜｰﾄﾞ", "password.md"), ("ERR-4012", "4012.md")],
)
def test_right_page_comes_first_by_keywords_alone_and_in_the_end(index, question, page):
    best = index.search(Query(text=question), STAFF)[0]
    with index.database.transaction() as sql:
        by_keyword = search_keywords(sql, keywords_of(sql, terms(question)), ["docs"], 1)
    assert best.document == page
    assert by_keyword == [sorted(PAGES).index(page) + 1]


@pytest.mark.parametrize("question", ['VPN" OR *', "VPN NEAR(a b) ^c:", "VPN'; DROP TABLE chunks; --", "VPN & !(\\"])
def test_search_syntax_in_a_question_stays_text(index, question):
    with index.database.transaction() as sql:
        assert search_keywords(sql, keywords_of(sql, terms(question)), ["docs"], 5) == [
            sorted(PAGES).index("vpn.md") + 1
        ]


def test_search_returns_only_what_the_audience_may_read(make_core, write_files):
    for folder in ("open", "staff", "hr"):
        write_files(folder, {f"{folder}.md": f"# Pay\nSalaries are paid monthly, says {folder}."})
    documents = [{"path": "open", "audience": "public"}, {"path": "staff"}, {"path": "hr", "audience": "#hr"}]
    index = index_of(make_core(documents=documents))

    def found(audience):
        return {evidence.document for evidence in index.search(Query(text="salaries"), audience)}

    assert found(OUTSIDERS) == {"open.md"}
    assert found(STAFF) == {"open.md", "staff.md"}
    assert found(STAFF.including(["#hr"])) == {"open.md", "staff.md", "hr.md"}


@given(st.lists(st.sampled_from(["Word ", "文章", "。", ". ", "\n", "x" * 700, "long line " * 30])).map("".join))
def test_chunks_are_unbroken_spans_that_lose_no_text(text):
    chunks = split(Document("Title", (Section(text),)))
    assert all(chunk.text in text and len(chunk.text) <= 1500 for chunk in chunks)
    assert "".join("".join(chunk.text for chunk in chunks).split()) == "".join(text.split())


def test_list_stays_with_its_introduction():
    listed = "Bring these:\n" + "\n".join(f"- item {number} of the list" for number in range(20))
    chunks = split(Document("Title", (Section("Some words. " * 55 + "\n" + listed),)))
    assert chunks[-1].text == listed


def test_rare_word_outranks_a_common_one_and_alone_picks_the_candidates_in_a_large_index(
    make_core, write_files, monkeypatch
):
    pages = {f"{number}.md": "# Page\nExpenses, expenses and more expenses." for number in range(5)}
    write_files("docs", pages | {"taxi.md": "# Page\nA taxi is fine when it is late and you carry equipment."})
    with index_of(make_core(documents=[{"path": "docs"}])).database.transaction() as sql:
        wanted = keywords_of(sql, terms("taxi expenses"))
        everything = search_keywords(sql, wanted, ["docs"], 10)
        monkeypatch.setattr(keywords, "_MOST_RANKED", 3)
        assert (everything[0], len(everything)) == (6, 6)
        assert search_keywords(sql, wanted, ["docs"], 10) == [6]


@pytest.mark.parametrize(
    ("katakana", "english"),
    [
        ("テスラ", "Tesla"),
        ("パスワード", "passwords"),
        ("ｽｸﾗﾑ", "scrum"),
        ("カレンダー", "calendar"),
        ("ベルリン", "Berlin"),
    ],
)
def test_katakana_sounds_like_its_english_word_and_not_like_others(katakana, english):
    assert set(katakana_sounds(katakana)) & set(english_sounds(english))
    assert not set(katakana_sounds(katakana)) & set(english_sounds("Submit the invoice to your manager by Friday"))


@pytest.mark.parametrize(
    ("question", "follows"),
    [
        *(
            (text, True)
            for text in ("And for contractors?", "is it taxed?", "Does that include Osaka?", "part-timers?")
        ),
        *((text, True) for text in ("契約社員は？", "パートの場合はどうですか", "それはいつまでですか？")),
        *((text, False) for text in ("When is payday?", "Is it OK to bring a dog?", "Who approves overtime?")),
        *((text, False) for text in ("給料日はいつですか？", "パスワードの変更方法は？", "経費精算の締め切りは？")),
    ],
)
def test_only_a_follow_up_takes_in_the_question_before_it(question, follows):
    assert standalone(Query(text=question, earlier=("How much leave is there?",))).startswith("How much") == follows


def test_second_follow_up_still_knows_the_subject():
    earlier = "Where is the office?", "What is the hotel limit in Osaka?", "And in Tokyo?"
    assert standalone(Query(text="And Berlin?", earlier=earlier)) == f"{earlier[1]} And in Tokyo? And Berlin?"


def test_typing_slips_and_abbreviations_are_read_with_the_documents_that_the_audience_may_read(make_core, write_files):
    write_files("docs", {"a.md": "# Launch\nA rental needs an Authority to Launch (ATL). Kubernetes runs it."})
    with index_of(make_core(documents=[{"path": "docs"}])).database.transaction() as sql:
        is_word = {"dental", "mental", "rents"}.__contains__
        assert respelled(sql, "kuberentes rentl or mental", ["docs"], is_word) == "kubernetes rental or mental"
        assert respelled(sql, "kuberentes", ["other"], is_word) == "kuberentes"
        assert with_abbreviations(sql, Wording("an atl?"), ["docs"]).glossed("en") == "an atl? (authority to launch)"
        assert with_abbreviations(sql, Wording("an atl?"), ["other"]).glossed("en") == "an atl?"


def test_what_follows_a_colon_stays_with_it():
    text = "Some words. " * 58 + "If you are locked out, call or text:\n760 606 0900, at any hour of the day or night"
    assert [chunk.text for chunk in split(Document("Title", (Section(text),)))] == [text]


def test_long_nested_list_is_found_with_each_item_whole_and_as_one_span_of_the_page(make_core, write_files):
    kinds = ["本人が結婚", "子が結婚", "配偶者が出産", "父母が死亡", "祖父母が死亡", "住居が被災", "裁判員に選任"]
    items = [
        f"{days}. {kind}したとき\n    - 証明する書類を所属長に提出する。\n    - 休暇は最大{days}日"
        for days, kind in enumerate(kinds * 2, 1)
    ]
    folder = write_files("docs", {"rules.md": "# 就業規則\n## 特別休暇\n" + "\n".join(items)})
    with Reader() as reader:
        page = reader.read(folder / "rules.md", lambda: None)
    found = index_of(make_core(documents=[{"path": "docs"}])).search(Query(text="祖母が亡くなりました"), STAFF)
    assert len(split(page)) > len(found) > 0
    assert all(evidence.text in page.text for evidence in found)
    assert re.search(r"祖父母が死亡したとき\n.*\n.*最大(5|12)日", found[0].text)


def test_no_chunk_puts_the_tail_of_one_item_above_the_next():
    def item(name, lines):
        return f"- {name}\n" + "\n".join(
            f"  - {name} has rule {number}, which is quite long" for number in range(lines)
        )

    text = "\n".join([item("Birth", 40), *(item(f"Case {number}", 7) for number in range(6))])
    chunks = [chunk.text for chunk in split(Document("Title", (Section(text),)))]
    assert all(any(item(f"Case {number}", 7) in chunk for chunk in chunks) for number in range(6))
    assert not any(chunk.startswith(" ") and "\n- " in chunk for chunk in chunks)


def test_table_under_a_list_item_stays_with_that_item():
    items = [f"{number}. Case {number}\nDays | {number}\nNotice | {'Tell us early. ' * 9}Do" for number in range(1, 12)]
    chunks = [chunk.text for chunk in split(Document("Title", (Section("\n".join(items)),)))]
    assert len(chunks) > 1
    assert all(any(item in chunk for chunk in chunks) for item in items)


def test_common_words_still_count_among_the_candidates_of_a_large_index(make_core, write_files, monkeypatch):
    chance = random.Random(0)
    words, odds = ["taxi", "hotel", "receipt", "expense", "filler"], [1, 2, 4, 8, 30]
    for folder in ("docs", "other"):
        texts = (" ".join(chance.choices(words, odds, k=chance.randint(3, 12))) for _ in range(25))
        write_files(folder, {f"{number}.md": f"# Page\n{text}" for number, text in enumerate(texts)})
    with index_of(make_core(documents=[{"path": "docs"}, {"path": "other"}])).database.transaction() as sql:
        wanted = keywords_of(sql, terms("taxi hotel receipt expense"))
        everything = search_keywords(sql, wanted, ["other"], 50)
        with_taxi = search_keywords(sql, wanted.only(["taxi"]), ["other"], 50)
        assert 2 < len(with_taxi) < len(everything) <= 25
        for most in (wanted.counts["taxi"], 1):
            monkeypatch.setattr(keywords, "_MOST_RANKED", most)
            found = search_keywords(sql, wanted, ["other"], 50)
            assert set(found) == set(with_taxi)
            assert search_keywords(sql, wanted, ["other"], 2) == found[:2]
            # Postgres takes the usual length from the candidates, so its order can change with them.
            assert sql.dialect.name != "sqlite" or found == [each for each in everything if each in with_taxi]
