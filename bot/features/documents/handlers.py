from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric

from bot.app.context import Bot
from bot.features.documents.services import index_of
from bot.features.documents.syncing import keep_in_sync, keep_to_settings, sync_before_serving
from bot.runtime.handlers import Handlers


def _gauges(bot: Bot) -> Iterator[Metric]:
    is_indexed = index_of(bot.core).vectors.is_indexed
    yield GaugeMetricFamily("jibiki_vector_index_up", "Whether searches use Chroma.", is_indexed)


HANDLERS = Handlers(
    before_serving=lambda bot: sync_before_serving(index_of(bot.core)), repeating=keep_in_sync, gauges=_gauges
)
# Apart from the sync, which can take hours.
SETTINGS_HANDLERS = Handlers(repeating=keep_to_settings)
