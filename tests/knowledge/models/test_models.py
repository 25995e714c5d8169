import os
from itertools import pairwise

import pytest

from bot.features.answers.demo import HANDBOOK
from knowledge.models import tokens
from knowledge.models.encoders import ENGLISH_EMBEDDER, LocalEmbedder
from knowledge.models.files import ModelMissing, prepared


def test_embedder_puts_a_translation_nearer_than_another_subject(embedder):
    cat, translation, invoice = embedder.embed(["The cat sleeps.", "猫が寝ている。", "The invoice is overdue."])
    assert cat @ translation > 0.7 > cat @ invoice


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
