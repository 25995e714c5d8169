from tests.fakes.server import LoopbackServer, Response


class FakeTavily(LoopbackServer):
    key = "tvly-test"

    def __init__(self):
        super().__init__()
        self.results = []
        self.status = 200

    @property
    def queries(self):
        return [request.data["query"] for request in self.requests]

    def handle(self, request):
        body = request.data
        if request.headers.get("authorization") != f"Bearer {self.key}":
            return Response({"detail": {"error": "Unauthorized"}}, 401)
        if not 0 < len(body["query"]) <= 400 or body.get("max_results", 5) > 20:
            return Response({"detail": {"error": "Bad request"}}, 400)
        if self.status != 200:
            return Response({"detail": {"error": "failed"}}, self.status)
        return {"query": body["query"], "results": self.results[: body.get("max_results", 5)], "response_time": 0.1}
