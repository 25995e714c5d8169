"""What a handler or a job is given. It passes on only the services that each function below it uses."""

from dataclasses import dataclass

from bot.app.admins import Admins
from bot.app.bindings import BoundDirectory
from bot.app.core import Core
from bot.app.settings import Settings
from bot.slack.client import SlackClient
from bot.slack.delivery import Delivery
from knowledge.store.database import Database


@dataclass(frozen=True, eq=False)
class Bot:
    core: Core
    client: SlackClient
    delivery: Delivery
    directory: BoundDirectory

    @property
    def settings(self) -> Settings:
        return self.core.settings

    @property
    def database(self) -> Database:
        return self.core.database

    @property
    def admins(self) -> Admins:
        settings = self.settings
        return Admins(self.directory, self.delivery, settings.admin_channel, settings.admins, settings.language)
