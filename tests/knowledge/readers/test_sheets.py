from datetime import date, time, timedelta

import openpyxl
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from bot.app.unreadable import why_unread
from knowledge.decoding import decode
from knowledge.readers.cells import shown
from knowledge.readers.document import Unreadable
from knowledge.readers.sheets import read_sheets, sheets_in

JAPANESE = [
    "アフリカネイションズカップ",
    "林",
    "髙橋①",
    "口座名義,金額\nｶ)ﾔﾏﾀﾞ,100",
    "name\n東芝\n",
    "㈱山田,100～200",
    '[[documents]]\r\npath = "規程"\r\n',
    "# トークン\nKEY=1",
    "a,b\n" * 9000 + ",経費の精算",
]
WESTERN = [
    "They didn’t spend £75m of the public’s money.",
    "20°",
    "café",
    "price\n£100\n",
    "Acme,São Paulo",
    "Temp 20°C ±2",
    "# don’t share\nKEY=1",
    "a,b\n€5,x\n",
]


@pytest.mark.parametrize(("texts", "legacy"), [(JAPANESE, "cp932"), (WESTERN, "cp1252")])
def test_short_files_are_read_exactly_as_windows_saves_them(texts, legacy):
    for encoding in (legacy, "utf-8", "utf-8-sig", "utf-16"):
        assert [decode(text.encode(encoding)) for text in texts] == texts


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("euc-jp", "出張の前に上長の承認を得てください。"),
        ("gbk", "员工出差前应当向部门经理提出申请，并在回来后十天内报销费用。"),
        ("cp949", "직원은 출장 전에 부서장의 승인을 받아야 합니다."),
    ],
)
def test_a_sentence_from_an_office_in_another_country_is_read_exactly(encoding, text):
    assert decode(text.encode(encoding)) == text


@given(st.text(st.characters(exclude_categories=["C"], include_characters="\n\t")))
def test_utf8_is_never_misread(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ('name,spend\r\n"Acme, Inc.",5\r\n', [["name", "spend"], ["Acme, Inc.", "5"]]),
        ("name;spend\nA;1,5\nB;2,5", [["name", "spend"], ["A", "1,5"], ["B", "2,5"]]),
        ("List, 2026\n\nname;spend\nA;1,5", [["List, 2026", ""], ["", ""], ["name", "spend"], ["A", "1,5"]]),
        ("name,aliases\nA,x;y;z\nB,u;v;w", [["name", "aliases"], ["A", "x;y;z"], ["B", "u;v;w"]]),
        ("sep=;\nname;b\nA;1", [["", ""], ["name", "b"], ["A", "1"]]),
        ('name\tnote\rA\t"two\nlines"', [["name", "note"], ["A", "two\nlines"]]),
        ("name\nAcme, Inc.\nBolt", [["name"], ["Acme, Inc."], ["Bolt"]]),
        ("name,site\nA\nB\nC", [["name", "site"], ["A", ""], ["B", ""], ["C", ""]]),
        ('name, site\nA, "Oslo, Norway"', [["name", "site"], ["A", "Oslo, Norway"]]),
        ("name,site\nA\x00,Zürich", [["name", "site"], ["A", "Zürich"]]),
        ("", []),
    ],
)
def test_csv_is_split_where_its_author_meant(text, rows):
    assert sheets_in(text.encode())[0].rows == rows


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1200000.0, "General", "1200000"),
        (-3, "General", "-3"),
        (0.155, "0.0%", "15.5%"),
        (2.5, "0", "3"),
        (42, "00000", "00042"),
        (600001, "000\\-0000", "060-0001"),
        (14000, '"¥"#,##0;[Red]"¥"\\-#,##0', "¥14,000"),
        (-14000, '#,##0"円";"▲"#,##0"円"', "▲14,000円"),
        (-5, "0;[Red]0", "-5"),
        (-1234.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$(1,234.50)"),
        (15.5, "#,##0.00\\ [$€-407]", "15.50 €"),
        (2500000, '0.0#,,"M"', "2.5M"),
        (1.5, "# ?/?", "1.5"),
        (7, "@", "7"),
        (950, '[>=1000]0.0,"t";0" kg"', "950 kg"),
        (46327, 'yyyy"年"m"月 勤務表"', "2026-11 勤務表"),
        (46328, "aaa", "月"),
        (time(9, 30), "h:mm", "09:30"),
        (timedelta(hours=37.5), "[h]:mm", "37:30"),
    ],
)
def test_a_value_reads_as_its_cell_shows_it(value, number_format, text):
    assert shown(value, number_format) == text


def test_both_excel_formats_fill_merged_cells_and_leave_out_hidden_sheets(tmp_path):
    new = openpyxl.Workbook()
    new.active.title = "Rates"
    new.active.append(["Asia", 0.15])
    new.active.append([None, date(2026, 4, 1)])
    new.active["B1"].number_format = "0%"
    new.active["XFD1000000"].number_format = "0%"
    new.active.merge_cells("A1:A2")
    new.create_sheet("Old").sheet_state = "hidden"
    new.save(tmp_path / "new.xlsx")
    old = xlwt.Workbook()
    sheet = old.add_sheet("Rates")
    sheet.write_merge(0, 1, 0, 0, "Asia")
    sheet.write(0, 1, 0.15, xlwt.easyxf(num_format_str="0%"))
    sheet.write(1, 1, date(2026, 4, 1), xlwt.easyxf(num_format_str="d/m/yy"))
    old.add_sheet("Old").visibility = 1
    old.save(tmp_path / "old.xls")
    for name in ("new.xlsx", "old.xls"):
        (read,) = read_sheets(tmp_path / name)
        assert (read.name, read.rows) == ("Rates", [["Asia", "15%"], ["Asia", "2026-04-01"]])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'name,site\nA,"Oslo\nB,Rome\n', "row 2 opens a quotation mark"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        (bytes(range(256)), "not text"),
    ],
)
def test_a_bad_spreadsheet_is_refused_with_its_cause(data, cause):
    with pytest.raises(Unreadable) as raised:
        sheets_in(data)
    assert cause in why_unread("en", *raised.value.causes)
