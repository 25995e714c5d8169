"""The ways in which a call to Slack fails."""

from knowledge.errors import JibikiError


class SlackError(JibikiError):
    pass


class SlackBusy(SlackError):
    """Worth another try. Unless Slack named a wait, the call may have taken effect."""

    def __init__(self, cause: str, retry_after: float | None = None) -> None:
        super().__init__(f"Slack did not answer ({cause}).")
        self.cause = cause
        self.retry_after = retry_after


class LookupFailed(SlackBusy):
    """Slack could not say what a person may do. They are told to try again, not that they may not."""


class SlackRefused(SlackError):
    def __init__(self, code: str, needed: str = "") -> None:
        super().__init__(f"Slack refused: {code}.")
        self.code = code
        self.needed = needed
        """The scope that is missing, if that is why."""


class TokenRefused(JibikiError):
    """In the running bot. It is no SlackError, so nothing falls back or gives up: the job waits for a new token."""

    def __init__(self, code: str) -> None:
        super().__init__(f"Slack refused SLACK_BOT_TOKEN: {code}. Reinstall the app, and put its token in .env.")
