"""The two tokens of a Slack app, and where a person finds them."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Token:
    variable: str
    prefix: str
    where: str

    def fits(self, value: str) -> bool:
        return bool(re.fullmatch(rf"{self.prefix}[\w.-]+", value, re.ASCII))


BOT_TOKEN = Token("SLACK_BOT_TOKEN", "xoxb-", "Install App > Install to Workspace > Bot User OAuth Token")
APP_TOKEN = Token(
    "SLACK_APP_TOKEN", "xapp-", "Basic Information > App-Level Tokens > Generate, with the scope connections:write"
)
