"""What the fakes of Confluence, Notion and Drive share: faults on demand, and a file store on another host."""

import re
import threading
from dataclasses import dataclass
from secrets import token_hex
from urllib.parse import quote, urlencode

from tests.fakes.server import LoopbackServer, Response

LOGIN_PAGE = Response(
    b"<html><title>Log in</title><form><input type='password'></form></html>", 200, {"Content-Type": "text/html"}
)


def download(data):
    return Response(data, headers={"Content-Type": "application/octet-stream"})


@dataclass
class _Fault:
    pattern: str
    response: Response
    times: float
    after: int


class DocumentService(LoopbackServer):
    """Subclasses implement `answer(request)` and `error(status)`."""

    def __init__(self):
        self.bodies = []
        """The id of each page or file whose content was served."""
        self.page_size = 1000
        """Lower it to page a listing sooner than the real service must."""
        self.before_reply = lambda request: None
        self._faults = []
        self._lock = threading.RLock()
        super().__init__()

    def fail(self, pattern, response, times=float("inf"), after=0):
        """Gives a status or a Response to requests whose "path?query body" matches, except the first `after`."""
        response = self.error(response) if isinstance(response, int) else response
        self._faults.append(_Fault(pattern, response, times, after))

    def recover(self):
        self._faults.clear()

    def handle(self, request):
        self.before_reply(request)
        with self._lock:
            line = f"{request.path}?{urlencode(request.query)} {request.body.decode(errors='replace')}"
            for fault in self._faults:
                if fault.times and re.search(fault.pattern, line):
                    fault.after -= 1
                    if fault.after < 0:
                        fault.times -= 1
                        return fault.response
            return self.answer(request)


class SignedFiles(LoopbackServer):
    """Like S3, it takes each signature for a while only, and refuses a request that also has a token."""

    def __init__(self):
        super().__init__()
        self._signed = {}

    def sign(self, folder, name, contents):
        signature = token_hex(8)
        self._signed[signature] = contents
        return f"{self.url}/{folder}/{quote(name)}?X-Amz-Expires=3600&X-Amz-Signature={signature}"

    def expire(self):
        self._signed.clear()

    def handle(self, request):
        if "authorization" in request.headers:
            return Response(b"<Error><Code>InvalidArgument</Code></Error>", 400, {"Content-Type": "application/xml"})
        if not (contents := self._signed.get(request.query.get("X-Amz-Signature"))):
            return Response(b"<Error><Code>AccessDenied</Code></Error>", 403, {"Content-Type": "application/xml"})
        return download(contents())
