"""Reads every place, with its names, from the files that `hatch_build.py` puts in the wheel.

GeoNames gives the world's towns and regions, and Geolonia Japan's municipalities. Both are CC BY 4.0.
"""

import gzip
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path
from statistics import fmean
from typing import Any

from babel import Locale

from knowledge.language.text import JAPANESE
from knowledge.places.place import Place

DATA = ("towns", "municipalities")

# In the order of their codes.
_PREFECTURES = re.findall(
    r"(\S+) (\w+)",
    """北海道 Hokkaido 青森県 Aomori 岩手県 Iwate 宮城県 Miyagi 秋田県 Akita 山形県 Yamagata 福島県 Fukushima
    茨城県 Ibaraki 栃木県 Tochigi 群馬県 Gunma 埼玉県 Saitama 千葉県 Chiba 東京都 Tokyo 神奈川県 Kanagawa 新潟県 Niigata
    富山県 Toyama 石川県 Ishikawa 福井県 Fukui 山梨県 Yamanashi 長野県 Nagano 岐阜県 Gifu 静岡県 Shizuoka 愛知県 Aichi
    三重県 Mie 滋賀県 Shiga 京都府 Kyoto 大阪府 Osaka 兵庫県 Hyogo 奈良県 Nara 和歌山県 Wakayama 鳥取県 Tottori
    島根県 Shimane 岡山県 Okayama 広島県 Hiroshima 山口県 Yamaguchi 徳島県 Tokushima 香川県 Kagawa 愛媛県 Ehime
    高知県 Kochi 福岡県 Fukuoka 佐賀県 Saga 長崎県 Nagasaki 熊本県 Kumamoto 大分県 Oita 宮崎県 Miyazaki
    鹿児島県 Kagoshima 沖縄県 Okinawa""",
)
_CHINESE_PROVINCES = {
    english: japanese
    for japanese, english in re.findall(
        r"(\S+) (\w+)",
        """広東 Guangdong 江蘇 Jiangsu 浙江 Zhejiang 山東 Shandong 福建 Fujian 四川 Sichuan 湖北 Hubei 湖南 Hunan
        河南 Henan 河北 Hebei 安徽 Anhui 江西 Jiangxi 遼寧 Liaoning 吉林 Jilin 黒竜江 Heilongjiang 陝西 Shaanxi
        山西 Shanxi 雲南 Yunnan 貴州 Guizhou 甘粛 Gansu 青海 Qinghai 海南 Hainan 広西 Guangxi 新疆 Xinjiang""",
    )
}
# Industrial cities whose kanji GeoNames lacks.
_KOREAN_CITIES = {"Pohang": "浦項", "Pyeongtaek": "平沢", "Changwon": "昌原", "Icheon-si": "利川", "Yeosu": "麗水"}
SHORT_FORMS = {
    "US": ("USA", "U.S.", "米国", "アメリカ"),
    "GB": ("UK", "Britain", "英国"),
    "KR": ("Korea",),
    "HK": ("Hong Kong", "香港"),
}
# Codes such as "HSZ", and transliterations in lower case, are no names that the press would use.
_USABLE = re.compile(rf"[A-Z\xc0-\xde][a-z\xdf-\u024f][A-Za-z\xc0-\u024f\u1e00-\u1eff .'’-]+|[{JAPANESE}・=]{{2,}}")
_KIND_OF_REGION = re.compile(
    r"^(?:State|Province|Region|Republic) of | (?:Province|Region|State|Prefecture|County|Governorate|Oblast|Sheng)$"
    r"|-do$"
)
_UNKNOWN_POPULATION = {"市": 50_000, "区": 40_000, "町": 10_000, "村": 3_000}


@dataclass(frozen=True)
class Entry:
    place: Place
    names: list[str]
    other_names: list[str] = field(default_factory=list)
    """Former names, nicknames and foreign spellings."""


def entries() -> Iterator[Entry]:
    abroad, in_japan = _world()
    towns = [*abroad, *_japan(in_japan)]
    yield from towns
    areas: dict[tuple[str, str], list[Place]] = defaultdict(list)
    for town in (entry.place for entry in towns):
        for region in {"", town.region}:
            areas[town.country, region].append(town)
    prefectures = {english: (f"{at:02}", japanese) for at, (japanese, english) in enumerate(_PREFECTURES, 1)}
    countries = Locale("en").territories, Locale("ja").territories
    for (country, region), inside in areas.items():
        code, names = "", [region, _KIND_OF_REGION.sub("", region)]
        if not region:
            names = [*(named.get(country, country) for named in countries), *SHORT_FORMS.get(country, ())]
        elif country == "JP":
            code, japanese = prefectures[region]
            names += [japanese, re.sub("[都府県]$", "", japanese)]
        elif country == "CN" and region in _CHINESE_PROVINCES:
            names += [_CHINESE_PROVINCES[region], f"{_CHINESE_PROVINCES[region]}省"]
        people = [town.population + 1 for town in inside]
        middle = fmean([town.latitude for town in inside], people), fmean([town.longitude for town in inside], people)
        place = Place(0, "region" if region else "country", names[0], country, region, *middle, sum(people), code)
        yield Entry(place, names)


def data_file(name: str) -> Path:
    return Path(str(files("jibiki_places").joinpath(f"{name}.jsonl.gz")))


def rows_of(name: str) -> Iterator[dict[str, Any]]:
    with gzip.open(data_file(name)) as lines:
        yield from map(json.loads, lines)


def _world() -> tuple[list[Entry], list[Entry]]:
    """The towns of 5,000 people or more: abroad, and in Japan."""
    towns: list[tuple[Entry, tuple[str, str]]] = []
    # Every town has its region's code, but only some have its name.
    votes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in rows_of("towns"):
        name, country, point = row["name"], row["countrycode"], (row["latitude"], row["longitude"])
        if row["state"]:
            votes[country, row["admin1code"]][row["state"]] += 1
        place = Place(0, "town", name, country, "", *point, row["population"])
        others = [one for one in row["alternatenames"] if _USABLE.fullmatch(one) and not re.search("[ァ-ヺー]州", one)]
        others += _KOREAN_CITIES.get(name, "").split() if country == "KR" else []
        others += [other[:-1] for other in others if len(other) > 2 and other[-1] in "市县県縣区"]
        towns.append((Entry(place, [name, name.removesuffix(" City")], others), (country, row["admin1code"])))
    regions = {code: names.most_common(1)[0][0] for code, names in votes.items()}
    regions = {code: name for code, name in regions.items() if name != Locale("en").territories.get(code[0])}
    named = [replace(town, place=replace(town.place, region=regions.get(code, ""))) for town, code in towns]
    return [one for one in named if one.place.country != "JP"], [one for one in named if one.place.country == "JP"]


def _japan(known: list[Entry]) -> Iterator[Entry]:
    """GeoNames lacks many municipalities, but gives the population of those that it has."""
    by_name = defaultdict(list)
    for entry in known:
        for name in entry.other_names:
            by_name[name].append(entry.place)
    rows = list(rows_of("municipalities"))
    for row in rows:
        if row["bigCityFlag"] == "1":  # A ward counts as its city.
            continue
        # The table's own point for a city with wards is up to 78 km out.
        parts = [one for one in rows if one["bigCityFlag"] == "1" and one["cityName"].startswith(row["cityName"])]
        latitude, longitude = (fmean(float(one[axis]) for one in parts or [row]) for axis in ("latitude", "longitude"))
        name = re.sub("^.+?郡(?=.+[町村]$)", "", row["cityName"])
        english = re.sub("-(?:shi|ku|machi|cho|mura|son)$", "", row["cityAlphabet"].split()[-1])
        names = [name, english, f"{english}-shi", re.sub("m(?=[bmp])", "n", english), *[name[:-1]] * (len(name) > 2)]
        prefecture = _PREFECTURES[int(row["prefCode"]) - 1][1]
        place = Place(0, "town", name, "JP", prefecture, latitude, longitude, 0, row["cityCode"])
        same = [one.population for one in by_name[names[-1]] if place.km_from(one.latitude, one.longitude) < 30]
        yield Entry(replace(place, population=max(same, default=_UNKNOWN_POPULATION.get(name[-1], 0))), names)
