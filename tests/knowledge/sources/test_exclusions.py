import pytest

from knowledge.sources.notion import api
from tests.fakes.confluence import FakeConfluence
from tests.fakes.drive import FakeDrive
from tests.fakes.notion import FakeNotion


def confluence():
    site = FakeConfluence()
    site.root = site.home
    site.move = lambda id, parent: setattr(site.contents[id], "parent", parent)
    environment = {"CONFLUENCE_TOKEN": site.token, "CONFLUENCE_EMAIL": site.email}
    return site, environment, lambda name, parent: site.add(name, "", parent), site.add


def notion():
    fake = FakeNotion()
    fake.per_second = None

    def holder(name, parent):
        return fake.add_database(name, parent) if name == "HR" else fake.add(name, "", parent)

    return fake, {"NOTION_TOKEN": fake.token}, holder, fake.add


def drive():
    fake = FakeDrive()

    def add(name, text, parent):
        return fake.add(f"{name}.txt", text.encode(), parent)

    return fake, {"GOOGLE_APPLICATION_CREDENTIALS": fake.key}, fake.add_folder, add


@pytest.mark.parametrize("kind", [confluence, notion, drive])
def test_what_is_excluded_stays_out_when_renamed_but_not_when_moved_out(kind, library_of, monkeypatch):
    monkeypatch.setattr(api, "PER_SECOND", 0)
    fake, environment, add_holder, add = kind()
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with fake:
        above = add_holder("Teams", fake.root)
        excluded = add_holder("HR", above)
        add("Pay", "Secret.", excluded)
        add("Desks", "Open.", above)
        finished = add("Leave", "Finished.", excluded)
        entry = {kind.__name__: fake.address, "exclude": "Teams/HR/"}
        library = library_of(entry, endpoints={kind.__name__: fake.url})
        library.sync()
        assert library.text() == "Open."
        fake.rename(excluded, "People")
        fake.rename(above, "Groups")
        add("Bonus", "Secret too.", excluded)
        fake.move(finished, above)
        for _ in range(2):
            library.sync()
            assert sorted(library.text().split()) == ["Finished.", "Open."]
