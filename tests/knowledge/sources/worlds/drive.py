from tests.fakes.drive import FakeDrive
from tests.fakes.server import Response


class World:
    def __init__(self, tmp_path):
        self.drive = drive = FakeDrive()
        drive.page_size = 2
        self.token = "ya29."
        self.entry, self.endpoints = {"drive": drive.address}, {"drive": drive.url}
        self.environment = {"GOOGLE_APPLICATION_CREDENTIALS": drive.key}
        self._ids = {}

    def close(self):
        self.drive.close()

    def put(self, name, text):
        if name in self._ids:
            self.drive.edit(self._ids[name], text.encode())
        else:
            self._ids[name] = self.drive.add(f"{name}.txt", text.encode())

    def rename(self, name, new):
        self._ids[new] = self._ids.pop(name)
        self.drive.rename(self._ids[new], f"{new}.txt")

    def delete(self, name):
        self.drive.delete(self._ids.pop(name))

    def restrict(self, name):
        self.drive.restrict(self._ids[name])

    def link(self, name):
        return self.drive.link(self._ids[name])

    def break_listing(self):
        self.drive.fail("pageToken=", 500)

    def throttle(self):
        self.drive.fail("/drive/", Response(self.drive.error(429).body, 429, {"Retry-After": 1}), times=1)

    def expire_token(self):
        self.drive.key_is_valid = False

    def mend(self):
        self.drive.key_is_valid = True
        self.drive.recover()

    def bodies_fetched(self):
        return len(self.drive.bodies)
