"""Cuts web pages down to their best sentences. Nothing is reworded."""

from collections.abc import Sequence

from knowledge.evidence import Evidence
from knowledge.language.text import estimate_tokens, sentence_spans
from knowledge.models.encoders import Reranker

_TOKENS = 500
_SENTENCES_PER_PAGE = 30


def best_sentences(query: str, pages: Sequence[Evidence], reranker: Reranker) -> list[Evidence]:
    sentences = [
        (page, page.text[start:end]) for page in pages for start, end in sentence_spans(page.text)[:_SENTENCES_PER_PAGE]
    ]
    scores = reranker.score(query, [sentence for _, sentence in sentences])
    chosen, room = [], _TOKENS
    for at in sorted(range(len(sentences)), key=lambda at: -scores[at]):
        if (size := estimate_tokens(sentences[at][1])) <= room:
            chosen.append(at)
            room -= size
    kept = [sentences[at] for at in sorted(chosen)]
    texts = {page: "\n".join(sentence for source, sentence in kept if source is page) for page in pages}
    return [page.model_copy(update={"text": text}) for page, text in texts.items() if text]
