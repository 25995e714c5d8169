"""USGS, JMA, status pages and sanctions lists on one loopback server, in their real formats."""

import csv
import io
import itertools
import json
from datetime import timedelta, timezone
from xml.sax.saxutils import escape, quoteattr

from knowledge.signals import jma, sanctions, usgs
from knowledge.store.schema import now
from tests.fakes.server import LoopbackServer, Response

_JST = timezone(timedelta(hours=9))
_CSL_COLUMNS = "_id source type programs name addresses start_date end_date alt_names source_information_url"
QUAKE, TSUNAMI, WEATHER = "震源・震度に関する情報", "津波警報・注意報・予報a", "気象特別警報・警報・注意報"


class FakeSignals(LoopbackServer):
    """`endpoints` goes in the settings. `fixed` maps a path to the bytes or Response that replace what is generated."""

    def __init__(self):
        self.fixed, self.quakes, self.reports, self.incidents, self.listed = {}, {}, [], {}, []
        self.made = None
        """When the feeds say that they were made; by default, now."""
        self._numbers = itertools.count(1)
        super().__init__()
        self.endpoints = dict.fromkeys(("usgs", "jma", "sanctions", "eu_sanctions", "un_sanctions"), self.url)
        self.quake("far-away", 4.6, -58.0, -25.0, "South Sandwich Islands region")
        self.list_party("Ocean Dawn Shipping Holdings")

    def quake(self, key, magnitude, latitude, longitude, place="Somewhere", *, at=None, depth=10, **properties):
        at = at or now() - timedelta(minutes=5)
        about = {"mag": magnitude, "place": place, "time": _milliseconds(at), "updated": _milliseconds(now())}
        about |= {"ids": f",{key},", "type": "earthquake", "mmi": None, "url": f"https://usgs.example/{key}"}
        point = {"type": "Point", "coordinates": [longitude, latitude, depth]}
        self.quakes[key] = {"type": "Feature", "id": key, "properties": about | properties, "geometry": point}

    def jma_quake(self, event, magnitude, cities, point="+32.8+130.8-10000/", *, at=None, **head):
        """`cities` maps a seven-digit code to an intensity."""
        towns = "".join(
            f"<City><Name>{code}</Name><Code>{code}</Code><MaxInt>{grade}</MaxInt></City>"
            for code, grade in cities.items()
        )
        observed = f"<Intensity><Observation><Pref><Area>{towns}</Area></Pref></Observation></Intensity>"
        self._report(QUAKE, event, _earthquake(magnitude, point, at) + observed, **head)

    def jma_withdraw(self, event, title=QUAKE):
        self._report(title, event, "<Text>先ほどの情報を取り消します。</Text>", info="取消")

    def jma_tsunami(self, event, coasts, *, at=None, **head):
        items = "".join(
            f"<Item><Area><Name>{name}</Name></Area><Category><Kind><Name>{kind}</Name></Kind></Category></Item>"
            for name, kind in coasts.items()
        )
        body = f"<Tsunami><Forecast>{items}</Forecast></Tsunami>" + _earthquake(8.0, "+33.0+136.0-10000/", at)
        self._report(TSUNAMI, event, body, **head)

    def jma_weather(self, cities, state="発表", title=WEATHER, **head):
        """`cities` maps a seven-digit code to a warning's name."""
        items = "".join(
            f"<Item><Kind><Name>{kind}</Name><Status>{state}</Status></Kind>"
            f"<Area><Name>{code}</Name><Code>{code}</Code></Area></Item>"
            for code, kind in cities.items()
        )
        summary = "【熊本県気象警報・注意報】" + ("、".join(cities.values()) if state == "発表" else "解除します。")
        body = f'<Warning type="気象警報・注意報（市町村等）">{items}</Warning>'
        self._report(title, "", body, summary=summary, heading="熊本県気象警報・注意報", **head)

    def incident(self, key, name, impact="major", status="investigating", body="We are looking into it.", **fields):
        began = self.incidents.get(key, {}).get("created_at") or now().isoformat()
        update = {"status": status, "body": body, "display_at": now().isoformat()}
        self.incidents[key] = {"id": key, "name": name, "impact": impact, "status": status, "created_at": began}
        self.incidents[key] |= {"updated_at": now().isoformat(), "incident_updates": [update]} | fields

    def list_party(self, name, **fields):
        self.listed.append({"name": name, "source": "Entity List (EL)", "start_date": "2020-01-01"} | fields)

    def handle(self, request):
        path = request.path
        if path in self.fixed:
            return self.fixed[path] if isinstance(self.fixed[path], Response) else Response(self.fixed[path])
        if path == usgs.PATH:
            return {"metadata": {"generated": _milliseconds(self.made or now())}, "features": [*self.quakes.values()]}
        if path.startswith(jma.FEEDS):
            return Response(self._atom(path.removeprefix(jma.FEEDS).removesuffix(".xml")).encode())
        if found := [report for report in self.reports if report["path"] == path]:
            return Response(found[0]["xml"].encode())
        if path == "/api/v2/incidents.json":
            return Response(json.dumps({"page": {"id": "p"}, "incidents": [*self.incidents.values()]}).encode())
        if path == sanctions.US_PATH:
            table = csv.DictWriter(text := io.StringIO(), _CSL_COLUMNS.split(), quoting=csv.QUOTE_ALL)
            table.writeheader(), table.writerows(self.listed)
            return Response(text.getvalue().encode())
        return Response(b"Not found", 404)

    def _report(self, title, event, body, *, status="通常", info="発表", issued=None, summary="", heading=""):
        number, issued = next(self._numbers), issued or now()
        xml = f"""<?xml version="1.0" encoding="UTF-8"?><Report xmlns="http://xml.kishou.go.jp/jmaxml1/">
            <Control><Title>{title}</Title><DateTime>{issued.isoformat()}</DateTime><Status>{status}</Status>
            <EditorialOffice>気象庁本庁</EditorialOffice></Control>
            <Head xmlns="http://xml.kishou.go.jp/jmaxml1/informationBasis1/"><Title>{heading}</Title>
            <EventID>{event}</EventID><InfoType>{info}</InfoType><Serial>{number}</Serial></Head>
            <Body xmlns="http://xml.kishou.go.jp/jmaxml1/body/seismology1/">{body}</Body></Report>"""
        path = f"/developer/xml/data/{number}.xml"
        self.reports.append({"title": title, "path": path, "at": issued, "xml": xml, "summary": summary})

    def _atom(self, feed):
        """The short feeds hold ten minutes, which is all that JMA promises."""
        made = self.made or now()
        entries = "".join(
            f"<entry><title>{one['title']}</title><updated>{one['at'].isoformat()}</updated>"
            f"<author><name>気象庁</name></author><link href={quoteattr(self.url + one['path'])}/>"
            f"<content>{escape(one['summary'])}</content></entry>"
            for one in reversed(self.reports)
            if feed.startswith("eqvol") == (one["title"] in (QUAKE, TSUNAMI))
            and (feed.endswith("_l") or made - one["at"] < timedelta(minutes=10))
        )
        return f'<feed xmlns="http://www.w3.org/2005/Atom"><updated>{made.isoformat()}</updated>{entries}</feed>'


def _earthquake(magnitude, point, at):
    origin = (at or now() - timedelta(minutes=5)).astimezone(_JST).replace(second=0, microsecond=0)
    return f"""<Earthquake xmlns:eb="http://xml.kishou.go.jp/jmaxml1/elementBasis1/">
        <OriginTime>{origin.isoformat()}</OriginTime><Hypocenter><Area><Name>熊本県熊本地方</Name>
        <eb:Coordinate>{point}</eb:Coordinate></Area></Hypocenter><eb:Magnitude>{magnitude}</eb:Magnitude></Earthquake>"""


def _milliseconds(moment):
    return int(moment.timestamp() * 1000)
