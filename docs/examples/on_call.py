import csv
from pathlib import Path

from graphs.tools import Tool
from knowledge.evidence import Evidence

ROTA = Path(__file__).with_name("rota.csv")


def who_is_on_call(query, audience):
    if "on call" not in query.text.lower():
        return []
    with ROTA.open(encoding="utf-8-sig") as rota:
        lines = [f"{row['person']} is on call for {row['team']}." for row in csv.DictReader(rota)]
    return [Evidence(title="On-call rota", text="\n".join(lines), url="https://wiki.example.com/rota")]


TOOL = Tool("on-call rota", "Who is on call now.", who_is_on_call, audience="company", local=True)
