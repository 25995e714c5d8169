import pytest

from knowledge.places.gazetteer import locate, places_named
from knowledge.watchlist.sites import sites_of
from knowledge.watchlist.vendor import Vendor


@pytest.mark.parametrize(
    "spellings",
    [
        ("熊本県菊陽町", "菊池郡菊陽町", "Kikuyo", "kikuyo"),
        ("Hsinchu", "新竹", "台湾新竹", "HSINCHU"),
        ("横浜市鶴見区", "Yokohama", "横浜"),
        ("Ålesund", "Alesund"),
        ("Shenzhen", "深圳"),
    ],
)
def test_one_town_has_many_spellings(spellings):
    (place,) = set(map(locate, spellings))
    assert place.kind == "town"


def test_a_prefecture_holds_its_towns_and_no_others():
    assert [locate("熊本県").contains(locate(town)) for town in ("菊陽町", "福岡市")] == [True, False]


def test_distance_is_along_the_earth():
    osaka = locate("Osaka")
    assert 380 < locate("Yokohama").km_from(osaka.latitude, osaka.longitude) < 400


def test_coordinates_stay_exact_and_get_their_town():
    place = locate("32.84, 130.81")
    assert (place.latitude, place.longitude, place.code) == (32.84, 130.81, "43404")


@pytest.mark.parametrize(
    ("facts", "country"),
    [({}, "CA"), ({"currency": "NZD"}, "NZ"), ({"regions": ("New Zealand",)}, "NZ"), ({"regions": ("Ohio",)}, "US")],
)
def test_the_vendors_other_facts_choose_among_namesakes(facts, country):
    (site,) = sites_of(Vendor(name="Acme", sites=("Hamilton",), **facts))
    assert site.place.country == country


def test_a_place_is_not_found_inside_another_word():
    assert [one.written for one in places_named("川崎重工は東京都で発表した")] == ["東京都"]
