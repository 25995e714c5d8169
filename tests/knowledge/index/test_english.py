from dataclasses import replace

import numpy as np
import pytest

from bot.features.documents.services import index_of
from knowledge.audience import STAFF
from knowledge.evidence import Query
from knowledge.index import english, signs
from knowledge.index.english import EnglishVectors
from knowledge.index.signs import Signs, closest
from knowledge.index.tables import english_vectors
from knowledge.models.files import ModelMissing

PAGES = {
    "bikes.md": "# Bicycles\nPark bicycles in the basement.\n## Showers\nShowers are on the second floor.",
    "pay.md": "# Pay\nSalaries arrive on the 25th.",
    "ja.md": "# 給与\n給与は毎月25日に支払います。",
}


class Watched:
    def __init__(self, embedder):
        self._embedder, self.texts, self.is_missing = embedder, [], False

    def embed(self, texts):
        if self.is_missing:
            raise ModelMissing("No network.")
        self.texts += texts
        return self._embedder.embed(texts)


@pytest.fixture
def index(make_core, write_files):
    write_files("docs", PAGES)
    index = index_of(make_core(documents=[{"path": "docs"}], synced=False))
    return replace(index, english=EnglishVectors(index.database, Watched(index.english.embedder)))


def best(index, question):
    return index.search(Query(text=question), STAFF)[0]


def test_only_english_is_embedded_again_and_an_edit_embeds_only_what_changed(index, write_files):
    index.sync()
    assert len(index.english.embedder.texts) == 3
    assert best(index, "where can I wash?").position == 1
    index.english.embedder.texts.clear()
    write_files("docs", {"bikes.md": PAGES["bikes.md"].replace("second", "third")})
    index.sync()
    assert index.english.embedder.texts == ["Bicycles › Showers\nShowers are on the third floor."]
    (vector,) = index.english.embedder.embed(["where can I wash?"])
    assert (index.english.nearest(vector, ["docs"], 1), index.english.nearest(vector, ["other"], 1)) == ([6], [])
    with index.database.transaction() as sql:
        assert len(sql.execute(english_vectors.select()).all()) == 4


def test_search_works_while_the_english_model_cannot_be_fetched(index, caplog):
    index.english.embedder.is_missing = True
    index.sync()
    assert best(index, "where do I park my bicycle?").text == "Park bicycles in the basement."
    assert "English searches find less" in caplog.text


def test_bot_fills_in_a_little_at_a_time(index, write_files, monkeypatch):
    monkeypatch.setattr("knowledge.index.english.CORES", 4)
    write_files("docs", {f"{number}.md": f"# Room {number}\nIt has chairs." for number in range(4)})
    index = replace(index, english=EnglishVectors(index.database, index.english.embedder, seconds_per_fill=0))
    index.sync()
    assert len(index.english.embedder.texts) == 4
    index.sync()
    assert len(index.english.embedder.texts) == 7


def test_search_embeds_what_it_finds_while_the_fill_has_not_reached_it(index, write_files):
    write_files("docs", {f"a{number}.md": f"# Room {number}\nIt has chairs." for number in range(4)})
    index.sync(english_seconds=0)
    early = index.search(Query(text="when do salaries arrive?"), STAFF)
    assert (early[0].document, index.english.is_behind()) == ("pay.md", True)
    index.sync()
    index.english.embedder.texts.clear()
    assert index.search(Query(text="when do salaries arrive?"), STAFF) == early
    assert len(index.english.embedder.texts) == 1


def test_passages_that_are_gone_do_not_fill_the_shortlist(index, tmp_path, monkeypatch):
    index.sync()
    (vector,) = index.english.embedder.embed(["where do I park my bicycle?"])
    monkeypatch.setattr(english, "_SHORTLIST", 2)
    bicycles = index.english.nearest(vector, ["docs"], 5)
    (tmp_path / "docs/bikes.md").unlink()
    index.sync()
    (pay,) = index.english.nearest(vector, ["docs"], 5)
    assert len(bicycles) == 2 and pay not in bicycles


def test_scan_of_signs_agrees_with_counting_them_one_by_one(monkeypatch):
    monkeypatch.setattr(signs, "_BLOCK", 64)
    question, *vectors = np.random.default_rng(0).normal(size=(401, 768)).astype(np.float16)
    parts = [Signs.of(ids, [vectors[at].tobytes() for at in ids]) for ids in np.split(np.arange(400), [150, 390])]
    expected = sorted(range(400), key=lambda at: ((vectors[at] > 0) != (question > 0)).sum())
    assert closest([Signs.joined(parts[:2]), parts[2]], question, 30) == expected[:30]
