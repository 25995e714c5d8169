import pytest
from hypothesis import given
from hypothesis import strategies as st

from knowledge.audience import OUTSIDERS, STAFF
from knowledge.documents.document import Document, Section
from knowledge.documents.keywords import search_keywords
from knowledge.documents.split import split
from knowledge.evidence import Query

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
    return make_core(documents=[{"path": "docs"}]).index


@pytest.mark.parametrize(
    ("question", "page"),
    [("有給の申請方法は？", "leave.md"), ("ＶＰＮ", "vpn.md"), ("ﾊﾟｽﾜｰﾄﾞ", "password.md"), ("ERR-4012", "4012.md")],
)
def test_right_page_comes_first_by_keywords_alone_and_in_the_end(index, question, page):
    best = index.search(Query(text=question), STAFF)[0]
    with index.database.transaction() as sql:
        by_keyword = search_keywords(sql, question, ["docs"], 1)
    assert best.document == page
    assert by_keyword == [sorted(PAGES).index(page) + 1]


@pytest.mark.parametrize("question", ['VPN" OR *', "VPN NEAR(a b) ^c:", "VPN'; DROP TABLE chunks; --", "VPN & !(\\"])
def test_search_syntax_in_a_question_stays_text(index, question):
    with index.database.transaction() as sql:
        assert search_keywords(sql, question, ["docs"], 5) == [sorted(PAGES).index("vpn.md") + 1]


def test_search_returns_only_what_the_audience_may_read(make_core, write_files):
    for folder in ("open", "staff", "hr"):
        write_files(folder, {f"{folder}.md": "# Pay\nSalaries are paid monthly."})
    documents = [{"path": "open", "audience": "public"}, {"path": "staff"}, {"path": "hr", "audience": "#hr"}]
    index = make_core(documents=documents).index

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
