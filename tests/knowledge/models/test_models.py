import os

import pytest

from knowledge.models.encoders import LocalEmbedder
from knowledge.models.files import ModelMissing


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
    assert embedder.load()[0] is reranker.load()[0] is not reranker.english.load()[0]


def test_publishers_own_onnx_file_is_used():
    cat, kitten, invoice = LocalEmbedder("Xenova/all-MiniLM-L6-v2").embed(["cat", "kitten", "invoice"])
    assert cat @ kitten > cat @ invoice


def test_model_folder_that_lacks_a_file_names_it(tmp_path, write_files):
    os.environ["JIBIKI_MODEL_DIR"] = str(tmp_path / "cache")
    with pytest.raises(ModelMissing, match=r"has no tokenizer\.json"):
        LocalEmbedder(str(write_files("model", {"config.json": "{}"}))).embed(["text"])
