"""The organisations on the US, EU and UN lists. Each list is fetched whole, so no name is sent anywhere."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date, datetime

from knowledge.news.download import SourceFailed, download
from knowledge.signals.signal import Pace, Party, Reading, expecting, parse_xml, text_at

US_PATH = "/downloadable_consolidated_screening_list/v1/consolidated.csv"
EU_PATH = "/fsd/fsf/public/files/xmlFullSanctionsList_1_1/content?token=dG9rZW4tMjAxNw"  # The same for everyone.
UN_PATH = "/resources/xml/en/consolidated.xml"

_LEGAL_WORDING = re.compile(
    r"[;,]? \(?(?:and|including) (?:any|all|its|the following)\b.*|,? \(?(?:a\.k\.a|f\.k\.a|d\.b\.a)\b.*", re.IGNORECASE
)


@dataclass(frozen=True)
class SanctionsList:
    name: str
    address: str
    parse: Callable[[bytes, date], Iterator[Party]]
    pace: Pace = "lists"

    def read(self, moment: datetime) -> Reading:
        content, _ = download(self.address, scale=10)
        with expecting("that list, or is cut short"):
            parties = tuple(self.parse(content, moment.date()))
        if not parties:
            raise SourceFailed("the list is empty")
        return Reading(self.name, parties=parties, absent_means="over")


def us_list(endpoint: str) -> SanctionsList:
    return SanctionsList("US Consolidated Screening List", endpoint.rstrip("/") + US_PATH, _us_parties)


def eu_list(endpoint: str) -> SanctionsList:
    return SanctionsList("EU financial sanctions list", endpoint.rstrip("/") + EU_PATH, _eu_parties)


def un_list(endpoint: str) -> SanctionsList:
    return SanctionsList("UN Security Council list", endpoint.rstrip("/") + UN_PATH, _un_parties)


def _us_parties(content: bytes, today: date) -> Iterator[Party]:
    for row in csv.DictReader(io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", "replace", newline=""), strict=True):
        if None in row.values():
            raise ValueError("a short row")
        ended = row.get("end_date", "")
        # Commerce's and State's rows have no type.
        if row["type"].lower() in ("individual", "vessel", "aircraft") or ("1" < ended < today.isoformat()):
            continue
        others = (re.sub("^and ", "", name.strip()) for name in row["alt_names"].split(";"))
        yield Party(
            names=tuple(filter(None, (_LEGAL_WORDING.sub("", row["name"]).strip(), *others))),
            listing=" · ".join(filter(None, (row["source"], row.get("programs")))),
            address=row.get("addresses", "").partition(";")[0],
            since=row.get("start_date", ""),
            url=row.get("source_information_url") or row.get("source_list_url") or None,
        )


def _eu_parties(content: bytes, today: date) -> Iterator[Party]:
    for entity in parse_xml(content).iterfind("sanctionEntity"):
        if entity.find("subjectType[@code='person']") is None:
            regulation, address = (dict(next(entity.iterfind(tag), entity).attrib) for tag in ("regulation", "address"))
            yield Party(
                names=tuple(filter(None, (alias.get("wholeName") for alias in entity.iterfind("nameAlias")))),
                listing=" · ".join(map(str, filter(None, ("EU", regulation.get("programme"))))),
                address=", ".join(map(str, filter(None, map(address.get, ("city", "countryDescription"))))),
                since=entity.get("designationDate", ""),
                url="https://www.sanctionsmap.eu/",
            )


def _un_parties(content: bytes, today: date) -> Iterator[Party]:
    for entity in parse_xml(content).iter("ENTITY"):
        others = (text_at(alias, "ALIAS_NAME") for alias in entity.iterfind("ENTITY_ALIAS"))
        yield Party(
            names=tuple(filter(None, (text_at(entity, "FIRST_NAME"), *others))),
            listing=f"UN · {text_at(entity, 'REFERENCE_NUMBER')}",
            address=", ".join(filter(None, (text_at(entity, f"ENTITY_ADDRESS/{tag}") for tag in ("CITY", "COUNTRY")))),
            since=text_at(entity, "LISTED_ON")[:10],
            url="https://main.un.org/securitycouncil/en/content/un-sc-consolidated-list",
        )
