"""The local first pass. It drops only what is clearly off topic."""

import numpy as np

from graphs.risk.cues import kinds_in
from graphs.risk.lenses import LENSES, OFF_TOPIC, Lens
from knowledge.models.encoders import Embedder, Vectors
from knowledge.news.article import Article

OPENING = 800
"""The characters of an article that say what it is about."""

_NEAREST = 3
_BENEFIT_OF_DOUBT = 0.05
_ALSO_FITS = 0.05
_LENS_OF_PHRASE = [lens for lens, phrases in LENSES.items() for _ in phrases]
_SURE_LENSES: dict[str, Lens] = {"cyber": "CyberThreat", "insolvency": "Financial", "quake": "Operational"}


def opening(article: Article) -> str:
    # The embedder has seen little text in capitals.
    title = article.title.title() if article.title.isupper() else article.title
    return article.body.replace(article.title, title, 1)[:OPENING]


class Screen:
    def __init__(self, embedder: Embedder) -> None:
        self._risks = embedder.embed([phrase for phrases in LENSES.values() for phrase in phrases])
        self._off_topic = embedder.embed(OFF_TOPIC)

    def lenses(self, article: Article, vector: Vectors, *, keep: bool = False) -> tuple[Lens, ...]:
        """The best first. None if off-topic phrases are clearly nearer than risks, unless it is to be kept."""
        risks, off_topic = self._risks @ vector, self._off_topic @ vector
        # A film studio's bankruptcy is not film news.
        sure = [lens for kind, lens in _SURE_LENSES.items() if kind in kinds_in(article.headline)]
        lead = np.sort(off_topic)[-_NEAREST:].mean() - np.sort(risks)[-_NEAREST:].mean()
        if (lead > _BENEFIT_OF_DOUBT and not keep) or not article.body:
            return tuple(sure)
        nearest = (at for at in np.argsort(-risks)[:_NEAREST] if risks[at] >= risks.max() - _ALSO_FITS)
        return tuple(dict.fromkeys([*sure, *(_LENS_OF_PHRASE[at] for at in nearest)]))
