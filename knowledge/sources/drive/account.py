"""A Google service account, which trades a signed claim for a token that lasts an hour."""

import json
import time
from pathlib import Path

from knowledge.sources.connector import Context, SourceError
from knowledge.sources.http import Http

KEY = "GOOGLE_APPLICATION_CREDENTIALS"
_SCOPE = "https://www.googleapis.com/auth/drive.readonly"
_RENEW_EARLY_SECONDS = 300


class Account:
    def __init__(self, context: Context) -> None:
        from google.auth.crypt import RSASigner

        given = context.secrets[KEY].strip()
        try:
            key = json.loads(given if given.startswith("{") else Path(given).expanduser().read_bytes(), strict=False)
            self.address: str = key["client_email"]
            self._token_uri: str = key["token_uri"]
            self._signer = RSASigner.from_service_account_info(key)
        except (OSError, ValueError, KeyError, TypeError):
            raise SourceError("key_unreadable") from None
        self._http = Http(context, self._token_uri)
        self._token, self._renew_at = "", 0.0

    def headers(self) -> dict[str, str]:
        if time.time() >= self._renew_at:
            form = {"grant_type": "urn:ietf:params:oauth:grant-type:jwt-bearer", "assertion": self._claim()}
            reply = self._http.request("POST", self._token_uri, form=form, accept=(400, 403))
            if reply.status != 200:
                raise SourceError("token_refused")
            granted = reply.json()
            self._token = granted["access_token"]
            self._renew_at = time.time() + granted["expires_in"] - _RENEW_EARLY_SECONDS
        return {"Authorization": f"Bearer {self._token}"}

    def _claim(self) -> str:
        from google.auth import jwt

        now = int(time.time())
        claim = {"iss": self.address, "scope": _SCOPE, "aud": self._token_uri, "iat": now, "exp": now + 3600}
        return bytes(jwt.encode(self._signer, claim)).decode()
