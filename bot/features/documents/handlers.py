from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric

from bot.app.context import Bot
from bot.features.documents.freshness import stale_count, status
from bot.features.documents.remote import puller_of
from bot.features.documents.services import index_of
from bot.features.documents.syncing import keep_in_sync, keep_mirror_in_sync, keep_to_settings, sync_before_serving
from bot.runtime.handlers import Handlers


def _gauges(bot: Bot) -> Iterator[Metric]:
    is_indexed = index_of(bot.core).vectors.is_indexed
    yield GaugeMetricFamily("jibiki_vector_index_up", "Whether searches use Chroma.", is_indexed)
    yield GaugeMetricFamily("jibiki_stale_sources", "Remote sources that keep failing.", stale_count(bot))


def _before_serving(bot: Bot) -> None:
    index = index_of(bot.core)
    puller_of(bot.core).start_what_is_due(list(index.sources))
    sync_before_serving(index)


HANDLERS = Handlers(before_serving=_before_serving, repeating=keep_in_sync, status=status, gauges=_gauges)
# Apart from the sync, which can take hours.
SETTINGS_HANDLERS = Handlers(repeating=keep_to_settings)
MIRROR_HANDLERS = Handlers(repeating=keep_mirror_in_sync)
