from datetime import date, datetime
from email.message import EmailMessage
from pathlib import Path

import docx
import pptx
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.platypus import Paragraph, Table

from bot.app.unreadable import why_unread
from knowledge.index.split import split
from knowledge.readers import grid, limits
from knowledge.readers.document import Unreadable
from knowledge.readers.formats import read
from knowledge.readers.ocr import ocr_languages
from knowledge.readers.rows import Rows
from tests.files import JAPANESE, MINCHO, pdf, saved, slide_table, typeset, word_table, xlsx, zipped

needs_ocr = pytest.mark.skipif(not ocr_languages(), reason="Tesseract with English and Japanese is not installed")
RULED = ("GRID", (0, 0), (-1, -1), 0.5, "black")
STYLES = getSampleStyleSheet()


def document(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read(Path(name))


def lines(name, content):
    return [line for section in document(name, content).sections for line in section.text.split("\n")]


def html_table(rows, merges):
    spans = {(top, left): bottom - top + 1 for top, left, bottom, _ in merges}
    cells = (
        "".join(f"<td rowspan={spans.get((r, c), 1)}>{text}" for c, text in enumerate(row) if text)
        for r, row in enumerate(rows)
    )
    return "<table><tr>" + "<tr>".join(cells)


def pdf_table(rows, merges):
    return typeset(Table(rows, style=[RULED, *(("SPAN", (m[1], m[0]), (m[3], m[2])) for m in merges)]))


@pytest.mark.parametrize(
    ("suffix", "make"),
    [("xlsx", xlsx), ("docx", word_table), ("pptx", slide_table), ("html", html_table), ("pdf", pdf_table)],
)
def test_each_row_of_a_long_table_keeps_its_merged_label_and_column_names(suffix, make):
    regions = ["Asia"] * 5 + ["Europe"] * 45
    rows = [["" if 0 < at < 5 else region, f"Town {at}", f"{at}00"] for at, region in enumerate(regions)]
    chunks = split(document(f"rates.{suffix}", make([["Region", "City", "Limit"], *rows], [(1, 0, 5, 0)])))
    assert len(chunks) > 1
    assert [line for chunk in chunks for line in chunk.text.split("\n")] == [
        f"Region: {region} | City: Town {at} | Limit: {at}00" for at, region in enumerate(regions)
    ]


@pytest.mark.parametrize(
    ("csv", "expected"),
    [
        ("Rates\n\nCity,Limit\n\nOslo,5\n\nRome,n/a", ["Rates", "City: Oslo | Limit: 5", "City: Rome | Limit: n/a"]),
        ("By,Finance\nCity,Limit,Note\nOslo,5,x", ["By | Finance", "City: Oslo | Limit: 5 | Note: x"]),
        ("As of,2026-04-01\nA,B,C\nx,y,z", ["As of | 2026-04-01", "A: x | B: y | C: z"]),
        ("Meals,50\nHotel,120", ["Meals | 50", "Hotel | 120"]),
        ("Item,2025,2026\nRent,5,6", ["Item: Rent | 2025: 5 | 2026: 6"]),
        ("Size,10,20\nS,5,6", ["Size | 10 | 20", "S | 5 | 6"]),
        ("A,B\nx,1\n\nTrains\nC,D\ny,2", ["A: x | B: 1", "Trains", "C: y | D: 2"]),
        ("Name,Team,Signed\nAnn,HR,", ["Name: Ann | Team: HR", "Signed"]),
        (
            "Name,Age\nAnn,3\nBob,\nCy,n/a\nDi,4",
            ["Name: Ann | Age: 3", "Name: Bob", "Name: Cy | Age: n/a", "Name: Di | Age: 4"],
        ),
    ],
)
def test_column_names_are_found_under_titles_and_never_made_of_values(csv, expected):
    assert lines("table.csv", csv) == expected


def test_names_in_two_rows_are_joined_and_the_sheet_is_cited():
    rows = [["Travel rules"], ["City", "Hotel", None], [None, "Staff", "Manager"], ["Oslo", 100, 150]]
    (section,) = document("rates.xlsx", xlsx(rows, [(0, 0, 0, 2), (1, 0, 2, 0), (1, 1, 1, 2)])).sections
    assert section.headings == ("Rates",)
    assert section.text == "Travel rules\nCity: Oslo | Hotel Staff: 100 | Hotel Manager: 150"


@given(st.lists(st.lists(st.sampled_from(["", "word", "7"]), max_size=4), max_size=8), st.sets(st.integers(0, 7)))
def test_no_cell_of_a_table_is_lost(rows, marked):
    cells = {(r, c): text and f"{text}{r}{c}" for r, row in enumerate(rows) for c, text in enumerate(row)}
    text = "\n".join(line.text for line in Rows(grid.grid_of(cells, (), marked)).lines())
    assert all(cell in text for cell in cells.values())


@pytest.mark.parametrize("encoding", ["cp932", "utf-8-sig", "utf-16"])
def test_csv_from_japanese_excel_is_read_exactly(encoding):
    assert lines("名簿.CSV", "氏名,内線\r\n髙橋①,0123\r\n".encode(encoding)) == ["氏名: 髙橋① | 内線: 0123"]


def test_web_page_saved_as_xls_is_a_table():
    assert lines("export.xls", html_table([["City", "Limit"], ["Oslo", "5"]], [])) == ["City: Oslo | Limit: 5"]


def test_pdf_sections_name_their_heading_and_page_and_paragraphs_are_whole():
    prose = "Employees who travel for work are repaid within thirty days of sending their receipts. " * 40
    read = document(
        "a.pdf", typeset(Paragraph("Travel", STYLES["h1"]), *(Paragraph(prose, STYLES["BodyText"]) for _ in range(2)))
    )
    assert [(read.title, *section.headings, section.anchor) for section in read.sections] == [
        *(("Travel", "p. 1", "page=1"), ("Travel", "p. 2", "page=2"))
    ]
    assert read.sections[0].text.split("\n")[0] == prose.strip()


@pytest.mark.parametrize("line_by_line", [False, True])
def test_pdf_columns_are_read_one_after_the_other(line_by_line):
    left = [
        "Leave is granted on the first day of",
        "each year, and what is left of it can",
        "be carried over to the next one.",
    ]
    right = [
        "Laptops are replaced every third",
        "year, or sooner if they break and",
        "cannot be repaired at a fair price.",
    ]
    places = [(x, 600 - 14 * at, text) for x, column in ((50, left), (320, right)) for at, text in enumerate(column)]

    def draw(canvas):
        for place in sorted(places, key=lambda place: -place[1]) if line_by_line else places:
            canvas.drawString(*place)

    assert lines("a.pdf", pdf(draw)) == [" ".join(left), " ".join(right)]


def test_pdf_table_without_rules_keeps_its_rows():
    table = Table([["City", "Limit", "Class"], ["New York", "300", "A"], ["Rome", "", "B"]])
    assert lines("a.pdf", typeset(table)) == ["City: New York | Limit: 300 | Class: A", "City: Rome | Class: B"]


def test_pdf_cells_that_wrap_stay_in_their_rows():
    rows = [
        ["Region", "Limit", "Note"],
        ["North America and all of Mexico", "200", "Ask your manager first"],
        ["Asia", "90", "None"],
    ]
    table = Table([list(map(Paragraph, row)) for row in rows], 80, style=[("VALIGN", (0, 0), (-1, -1), "TOP")])
    assert lines("a.pdf", typeset(table)) == [f"Region: {a} | Limit: {b} | Note: {c}" for a, b, c in rows[1:]]


def test_pdf_heading_of_two_lines_is_one_and_a_list_of_terms_has_no_column_names():
    terms = Table([["PTO", "Paid time off"], ["WFH", "Work from home"], ["OOO", "Out of office"]], 150)
    body = Paragraph("These are used in all of our calendars and messages.")
    read = document("a.pdf", typeset(Paragraph("Our words<br/>explained", STYLES["Title"]), body, terms))
    assert read.title == "Our words explained"
    assert read.text.endswith("PTO | Paid time off\nWFH | Work from home\nOOO | Out of office")


def test_pdf_running_heads_watermarks_and_overprinting_are_not_text():
    def draw(canvas):
        canvas.drawString(72, 810, "Acme handbook")
        for shift in (0, 0.3):
            canvas.drawString(72 + shift, 600, f"Fill in form {canvas.getPageNumber()}.")
        canvas.drawString(300, 30, f"Page {canvas.getPageNumber()} of 2")
        canvas.rotate(45)
        canvas.drawString(300, 100, "DRAFT")

    assert lines("a.pdf", pdf(draw, draw)) == ["Acme handbook", "Fill in form 1.", "Fill in form 2."]


def test_pdf_form_gives_what_was_typed_into_it():
    def draw(canvas):
        canvas.drawString(72, 600, "Claim")
        canvas.acroForm.textfield(name="Approver", value="Ann Lee")

    assert lines("a.pdf", pdf(draw)) == ["Claim", "Approver: Ann Lee"]


def test_japanese_pdf_in_a_cid_font_is_read_across_and_down():
    prose = "有給休暇は、2営業日前までに人事ポータルから申請します。" * 3
    assert lines("across.pdf", typeset(Paragraph(prose, JAPANESE))) == [prose]

    def draw(canvas):
        pdfmetrics.registerFont(UnicodeCIDFont("HeiseiKakuGo-W5", isVertical=True))
        canvas.setFont("HeiseiKakuGo-W5", 12)
        canvas.drawString(500, 700, "社員は始業時刻までに出勤し、業務の")
        canvas.drawString(482, 700, "準備を整えること。")

    assert lines("down.pdf", pdf(draw)) == ["社員は始業時刻までに出勤し、業務の準備を整えること。"]


def test_pdf_that_only_forbids_copying_is_read():
    assert lines("a.pdf", pdf("Open to all.", encrypt=StandardEncryption("", "owner", canCopy=0))) == ["Open to all."]


def scan(text, font="Helvetica"):
    def draw(canvas):
        canvas.setFont(font, 14)
        for line in range(3):
            canvas.drawString(72, 700 - 60 * line, text)

    return pypdfium2.PdfDocument(pdf(draw))[0].render(3).to_pil()


def test_without_ocr_a_scan_is_named_and_so_is_a_scanned_page(monkeypatch):
    monkeypatch.setenv("PATH", "")
    picture = Image.new("L", (50, 50))
    with pytest.raises(Unreadable) as raised:
        document("scan.pdf", pdf(picture))
    assert why_unread("en", *raised.value.causes).startswith("it is a scan, with no text; OCR needs Tesseract")
    assert why_unread("en", *document("mixed.pdf", pdf("Typed.", picture, "")).gaps).startswith("p. 2: a scan")


@pytest.mark.full
@needs_ocr
def test_scans_are_read_by_ocr():
    picture = scan("Visitors must sign in at the front desk.")
    assert "Visitors must sign in at the front desk." in lines("scan.pdf", pdf(picture))
    assert "Visitors must sign in at the front desk." in lines("fax.tif", saved(picture, format="TIFF"))


@pytest.mark.full
@needs_ocr
def test_japanese_scans_are_read_by_ocr():
    picture = scan("経費は月末までに申請してください。", MINCHO)
    if picture.convert("L").getextrema()[0] == 255:
        pytest.skip("There is no Japanese font to draw the scan with")
    assert "経費は月末までに申請してください" in document("scan.pdf", pdf(picture)).text


def test_word_file_keeps_its_title_headings_lists_header_and_date():
    made = docx.Document()
    made.core_properties.modified = datetime.fromisoformat("2026-04-01T09:00")
    made.sections[0].header.paragraphs[0].text = "HR-12, revision 3"
    made.add_heading("Handbook", 0)
    made.add_heading("Leave", 1)
    made.add_heading("Sick days", 2)
    made.add_paragraph("Tell your manager.").add_run(" Bring a note.").font.strike = True
    made.add_paragraph("Rest.", "List Number")
    read = document("a.docx", saved(made))
    assert (read.title, read.dated) == ("Handbook", date(2026, 4, 1))
    assert [(section.headings, section.text) for section in read.sections] == [
        (("Leave", "Sick days"), "Tell your manager.\n1. Rest."),
        (("Header and footer",), "HR-12, revision 3"),
    ]


def test_slides_are_cited_by_number_with_their_notes_and_charts_but_not_if_hidden():
    deck = pptx.Presentation()
    hidden, slide = (deck.slides.add_slide(deck.slide_layouts[1]) for _ in range(2))
    hidden.element.set("show", "0")
    hidden.shapes.title.text = "Old plan"
    slide.shapes.title.text = "Sales"
    slide.notes_slide.notes_text_frame.text = "Mention Oslo."
    data = CategoryChartData(number_format="0%")
    data.categories = ["Q1", "Q2"]
    data.add_series("Growth", [0.05, 0.1])
    slide.shapes.add_chart(XL_CHART_TYPE.LINE, 0, 0, 100, 100, data)
    (section,) = document("a.pptx", saved(deck)).sections
    assert (section.headings, section.text) == (("Slide 2: Sales",), "Growth | Q1: 5% | Q2: 10%\n(Notes) Mention Oslo.")


def test_web_page_loses_its_navigation_and_keeps_its_anchors():
    page = """<title>VPN - Wiki</title><nav>Home</nav><div class="side-menu"><a href=a>Other page</a></div>
        <script>track()</script><table><tr><td><td><div class=has-sidebar><h1>VPN</h1>
        <h2 id="set-up">Setting up<a class=headerlink href=#>¶</a></h2><p>Install the <b>new</b>
        client.<p hidden>Old.<ol start=3><li><p>Sign in</ol><table><tr><th>Port<td>Any<tr><th>Host<td>vpn</table>
        <h2>Closed on Sundays</h2></div></table><footer>© Acme</footer>"""
    read = document("a.html", page)
    assert read.title == "VPN"
    assert [(section.anchor, section.text) for section in read.sections] == [
        ("set-up", "Install the new client.\n3. Sign in\nPort | Any\nHost | vpn"),
        ("", "Closed on Sundays"),
    ]


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [("Shift_JIS", "cp932", "髙橋①の経費～"), ("iso-8859-1", "utf-8", "café"), ("windows-1251", "cp1251", "Отчёт")],
)
def test_web_page_is_read_in_the_encoding_that_it_really_has(declared, encoding, text):
    assert lines("a.htm", f'<meta charset="{declared}"><p>{text}'.encode(encoding)) == [text]


@pytest.mark.parametrize("front", ["---\ndate: 2026-04-01\n---", "+++\ndate = 2026-04-01\n+++"])
def test_markdown_front_matter_and_contents_are_not_text(front):
    read = document("a.md", f"{front}\n# Pay\n- [When](#when)\n## When\nMonthly.".replace("\n", "\r\n"))
    assert (read.text, read.dated) == ("# Pay\n\n## When\n\nMonthly.", date(2026, 4, 1))


def test_mail_gives_its_subject_date_body_and_attachments():
    mail = EmailMessage()
    mail["Subject"], mail["Date"] = "経費の締切", "Wed, 1 Apr 2026 09:00:00 +0900"
    mail.set_content(b"\x1b$B-!7nKv\x1b(B", "text", "plain", params={"charset": "iso-2022-jp"})
    mail.add_attachment(pdf("Send receipts."), "application", "pdf", filename="rules.pdf")
    mail.add_attachment(pdf("Pay.", encrypt="secret"), "application", "pdf", filename="pay.pdf")
    read = document("a.eml", mail.as_bytes())
    assert (read.title, read.dated) == ("経費の締切", date(2026, 4, 1))
    assert why_unread("en", *read.gaps) == "pay.pdf: it needs a password"
    assert read.text.endswith("①月末\n\n## rules › p. 1\n\nSend receipts.")


def test_notion_export_is_read_page_by_page():
    page_id = "0123456789abcdef" * 2
    inner = {
        f"Wiki/Parking {page_id}.md": "Behind the station.",
        f"Wiki/Staff {page_id}.csv": "Name,Team\nAnn,HR",
        f"Wiki/Staff {page_id}_all.csv": "Name,Team\nAnn,HR\nBob,IT",
        "Wiki/logo.png": "x",
        "Wiki/broken.docx": "x",
        "__MACOSX/Wiki/._Parking.md": "x",
    }
    read = document("Export.zip", zipped({"Part-1.zip": zipped(inner)}))
    assert [(section.headings[-1], section.text) for section in read.sections] == [
        *(("Parking", "Behind the station."), ("Staff", "Name: Ann | Team: HR\nName: Bob | Team: IT"))
    ]
    assert why_unread("en", *read.gaps) == "Part-1.zip: Wiki/broken.docx: it is damaged, or is not a DOCX file"


def test_zip_from_japanese_windows_keeps_its_file_names():
    archive = zipped({"AAAAAAAA.txt": "Text."}).replace(b"AAAAAAAA", "就業規則".encode("cp932"))
    assert document("a.zip", archive).sections[0].headings == ("就業規則",)


def test_zip_from_western_windows_keeps_its_file_names():
    archive = zipped({"MAller.txt": "Text."}).replace(b"MAller", "Müller".encode("cp437"))
    assert document("a.zip", archive).sections[0].headings == ("Müller",)


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth else {"a.txt": "Deep."})


@pytest.mark.parametrize(
    ("name", "content", "limit", "cause"),
    [
        ("a.pdf", pdf("Pay.", encrypt="secret"), None, "needs a password"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), None, "needs a password"),
        ("a.pdf", pdf("Pay.")[:300], None, "damaged"),
        ("a.pptx", zipped({"a.txt": "x"}), None, "is not a PPTX file"),
        ("a.doc", "x", None, "is not a Word file"),
        ("a.pages", "x", None, "save it as DOCX"),
        ("a.txt", "", None, "no text"),
        ("a.html", "<script>app()</script>", None, "no text"),
        ("a.zip", nested(4), None, "inside more than 3"),
        ("a.txt", "x" * 11, "MOST_BYTES", "larger than"),
        ("a.txt", "x" * 11, "MOST_CHARACTERS", "more than 10 characters"),
        ("a.pdf", pdf(*"x" * 11), "MOST_PAGES", "more than 10 pages"),
        ("a.zip", zipped({"a.txt": "x" * 11}), "MOST_EXPANDED_BYTES", "expands to more"),
        ("a.zip", zipped({f"{name}.txt": "x" for name in range(11)}), "MOST_MEMBERS", "more than 10 files"),
        ("a.xlsx", xlsx([range(11)]), "MOST_CELLS", "more than 10 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(monkeypatch, name, content, limit, cause):
    if limit:
        monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(Unreadable) as raised:
        document(name, content)
    assert cause in why_unread("en", *raised.value.causes)


def test_a_file_in_an_archive_is_held_to_the_size_limit(monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 1000)
    archive = document("a.zip", zipped({"big.txt": "x" * 1001, "small.txt": "Pay."}))
    assert [section.text for section in archive.sections] == ["Pay."]
    assert "big.txt: it is larger than" in why_unread("en", *archive.gaps)
