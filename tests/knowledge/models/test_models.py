import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from bot.features.answers.demo import HANDBOOK
from knowledge.models import tokens
from knowledge.models.encoders import DEFAULT_RERANKER, ENGLISH_EMBEDDER, LocalEmbedder
from knowledge.models.files import ONNX_FILE, ModelMissing, prepared


def test_embedder_puts_a_translation_nearer_than_another_subject(embedder):
    cat, translation, invoice = embedder.embed(["The cat sleeps.", "猫が寝ている。", "The invoice is overdue."])
    assert cat @ translation > 0.7 > cat @ invoice


def test_steps_that_embed_one_question_at_once_share_one_run(embedder, monkeypatch):
    texts = ["Who waters the office plants?", "Who feeds the office fish?"]
    expected, ran, run = embedder.embed(texts), [], embedder.load().run
    monkeypatch.setattr(embedder.load(), "run", lambda text: ran.append(text) or run(text))
    with ThreadPoolExecutor(4) as steps:
        vectors = list(steps.map(lambda text: LocalEmbedder(embedder.name).embed([text])[0], texts * 2))
    assert sorted(ran) == sorted(texts)
    assert [vector.tolist() for vector in vectors] == expected.tolist() * 2


def test_reranker_scores_an_answer_above_zero_in_either_language(reranker):
    passages = ["You get 20 days of paid leave.", "有給休暇は20日です。", "The VPN is down."]
    english, japanese, unrelated = reranker.score("How many days of paid leave?", passages)
    assert min(english, japanese) > 0 > unrelated


def test_english_partner_scores_an_answer_above_zero(reranker):
    answer, unrelated = reranker.english.score("How many days of leave?", ["You get 20 days of leave.", "VPN is down."])
    assert answer > 0 > unrelated


def test_default_models_share_their_large_tokeniser(embedder, reranker):
    assert embedder.load().tokenise is reranker.load().tokenise is not reranker.english.load().tokenise


def test_publishers_own_onnx_file_is_used():
    cat, kitten, invoice = LocalEmbedder("Xenova/all-MiniLM-L6-v2").embed(["cat", "kitten", "invoice"])
    assert cat @ kitten > cat @ invoice


def test_model_folder_that_lacks_a_file_names_it(tmp_path, write_files):
    os.environ["JIBIKI_MODEL_DIR"] = str(tmp_path / "cache")
    with pytest.raises(ModelMissing, match=r"has no tokenizer\.json"):
        LocalEmbedder(str(write_files("model", {"config.json": "{}"}))).embed(["text"])


def test_english_embedder_gives_the_vector_that_its_publisher_lists():
    (vector,) = LocalEmbedder(ENGLISH_EMBEDDER).embed(["This is an example sentence"])
    assert vector[:4] == pytest.approx([0.0225, -0.0783, -0.0230, -0.0051], abs=0.015)


@pytest.mark.full
def test_small_tokeniser_gives_the_ids_of_the_published_one(embedder):
    published = tokens._from_json(prepared(embedder.name) / "tokenizer.json")
    texts = [page.read_text(encoding="utf-8") for page in HANDBOOK.iterdir()] + ["ＶＰＮ  ﾃｽﾄ ①😱", ""]
    for text in [*texts, *pairwise(texts), ("Why?", texts[0] * 3)]:
        assert embedder.load().tokenise(text) == published(text)
    # The published one splits off half-width voicing marks. SentencePiece, which the model was trained with, does not.
    assert embedder.load().tokenise("ﾊﾟｽﾜｰﾄﾞ") == published("パスワード")


# In a process of its own, since the published tokeniser would hold 356 MB for good.
_RUN_WHOLE = """
import pathlib, pickle, sys
from knowledge.models.encoders import _Model
model = _Model(pathlib.Path(sys.argv[1]))
pickle.dump([model.run(each) for each in pickle.load(sys.stdin.buffer)], sys.stdout.buffer)
"""


@pytest.mark.parametrize("name", [DEFAULT_RERANKER, pytest.param(ENGLISH_EMBEDDER, marks=pytest.mark.full)])
def test_saving_memory_changes_no_score(name, tmp_path):
    """Against the whole model with its published tokeniser, one text at a time."""
    for file in (ONNX_FILE, "tokenizer.json"):
        (tmp_path / file).symlink_to(prepared(name) / file)
    texts = ["Leave is 20 days.", "有給休暇は20日です。", (HANDBOOK / "travel.md").read_text(encoding="utf-8")] * 2
    inputs = [("How much leave?", text) for text in texts] if name == DEFAULT_RERANKER else texts
    whole = subprocess.run(
        [sys.executable, "-c", _RUN_WHOLE, tmp_path], input=pickle.dumps(inputs), capture_output=True, check=True
    )
    for ours, theirs in zip(LocalEmbedder(name)._run(inputs), pickle.loads(whole.stdout), strict=True):
        assert (ours == theirs).all()


def test_preparing_a_model_runs_no_file_of_the_current_folder(tmp_path, monkeypatch, write_files):
    monkeypatch.setenv("JIBIKI_MODEL_DIR", str(tmp_path))
    write_files("damaged", {ONNX_FILE: "x"})
    (tmp_path / "onnx.py").write_text("open('ran', 'w').close()")
    with pytest.raises(ModelMissing, match="damaged"):
        prepared("damaged")
    assert not (tmp_path / "ran").exists()
