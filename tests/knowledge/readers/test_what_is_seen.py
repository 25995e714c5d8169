"""Each kind of misreading, in every format that can hold it."""

import io
import random
from contextlib import suppress
from datetime import date

import openpyxl
import pptx
import pytest
import xlsxwriter
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.formatting.rule import CellIsRule, FormulaRule
from openpyxl.styles import Font, PatternFill
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.platypus import Paragraph, Spacer, Table

from bot.slack.markup import with_own_links
from graphs.checks.values import unsourced_figures
from knowledge.edition import Edition
from knowledge.links import Link, resolved
from knowledge.readers import limits
from knowledge.readers.document import Unreadable
from knowledge.readers.formats import read_bytes
from knowledge.readers.inline import lines_of
from knowledge.readers.model import Look, Span
from knowledge.readers.numbering import Counter, Level
from knowledge.readers.sheets import sheets_in
from tests.files import pdf, saved, typeset, word_table, xlsx, zipped
from tests.office_files import SAMPLE_NAMES, URL, WRITERS, damaged, msg, odf_table, open_document, sample, word_xml


def read(name, content, **options):
    return read_bytes(content if isinstance(content, bytes) else content.encode(), name, **options)


def lines(name, content):
    return [line for section in read(name, content).sections for line in section.text.split("\n")]


def links(document):
    return [(part.text[link.start : link.end], link.url) for part in document.sections for link in part.links]


@pytest.mark.parametrize("name", WRITERS)
def test_hidden_and_struck_text_is_left_out_raised_digits_stay_apart_and_links_are_kept(name):
    document = read(name, sample(name))
    assert [section.text for section in document.sections] == ["Leave is 20 days, gifts $50¹ each. Use this form."]
    assert links(document) == ([] if ".xls" in name else [("this form", URL)])
    assert not document.gaps


@pytest.mark.parametrize("suffix", ["doc", "docx", "odt", "rtf"])
def test_a_policy_from_a_word_processor_reads_as_printed(suffix):
    document = read(f"a.{suffix}", sample(f"policy.{suffix}"))
    # LibreOffice does not store a tick in RTF.
    ticked, clear = ("[…]", "[…]") if suffix == "rtf" else ("☒ ", "☐ ")
    assert document.sections[0].text.split("\n") == [
        *("Gifts up to $50¹ need this form.", "Leave is 20 days[1].", "[1] Working days."),
        *("第1条 目的", "  (a) Scope", "Between.", "第2条 定年"),
        *("City: 大阪 | Hotel: 120 | Meals: 30", "City: Rome | Hotel: 95 | Meals: 25"),
        *(f"{ticked}Company drive", f"{clear}USB stick", "Note.", "No visitors after 19:00."),
    ]
    assert links(document) == [("this form", URL)]
    assert [gap.code for gap in document.gaps] == ["tick_box"] * (suffix == "rtf")


def test_an_old_deck_keeps_its_table_and_link_but_not_what_lies_off_the_slide():
    assert lines("a.ppt", sample("deck.ppt")) == [
        *(
            "Gifts up to $50¹ need this form.",
            "City: 大阪 | Hotel: 120 | Meals: 30",
            "City: Rome | Hotel: 95 | Meals: 25",
        )
    ]
    assert links(read("a.ppt", sample("deck.ppt"))) == [("this form", URL)]


def run(words, settings=""):
    return f"<w:r><w:rPr>{settings}</w:rPr><w:t>{words}</w:t></w:r>"


FORM_BOX = """<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:default w:val="1"/>{}</w:checkBox>
    </w:ffData></w:fldChar></w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>"""
FRACTION = "<m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"
SPELLINGS = [
    ("a.docx", f"<w:del>{run(15)}</w:del><w:ins>{run(20)}</w:ins>{run(9, '<w:dstrike/>')}", "20"),
    ("a.docx", run(10) + run(3, '<w:position w:val="8"/>') + run("x", '<w:highlight w:val="black"/>'), "10³"),
    ("a.docx", FORM_BOX.format("") + FORM_BOX.format('<w:checked w:val="0"/>'), "☒ ☐"),
    ("a.docx", '<w:r><w:sym w:font="Wingdings" w:char="F0FE"/><w:sym w:font="Symbol" w:char="F0A3"/></w:r>', "☒≤"),
    ("a.docx", '<w:sdt><w:sdtPr><w14:checkbox><w14:checked w14:val="0"/></w14:checkbox></w:sdtPr></w:sdt>', "☐"),
    ("a.docx", f"<m:oMath>{FRACTION}</m:oMath>", "(a+b)/2"),
    ("a.docx", f"<w:r><w:ruby><w:rt>{run('よ')}</w:rt><w:rubyBase>{run('読')}</w:rubyBase></w:ruby></w:r>", "読"),
    ("a.md", "有給は~~「十」~~20日、10~20日、30~40日 ~old~", "有給は20日、10~20日、30~40日"),
    ("a.md", "- [x] Drive\n- [ ] Stick\n\n3. Third", "- ☒ Drive\n- ☐ Stick\n3. Third"),
    ("a.md", "Limit 500[^a], git -m <title> ok\n\n[^a]: A trip.", "Limit 500[1], git -m <title> ok\n1. A trip."),
    ("a.txt", "1\u03365\u033620 days", "20 days"),
    ("a.adoc", "// note\n[.line-through]#15#20 days, $5^1^", "20 days, $5¹"),
    ("a.rst", ".. note to self\n\n:del:`15`\\ $5\\ :sup:`1`".replace("`\\ $", "`$"), "$5¹"),
    ("a.vtt", "WEBVTT\n\nNOTE x\n\n00:01.000 --> 00:02.000\n<v Ann>We close\nat six.", "Ann: We close at six."),
    ("a.html", "<ol type=i start=4><li>Four<li value=9>Nine</ol><input type=checkbox>No", "iv. Four\nix. Nine\n☐ No"),
    ("a.html", '<p style="opacity:0">a<p style="left:-9999px">b<p style="font-size:0">c<p>5<sup>m</sup>', "5^m"),
    ("a.html", '<p style="background:navy;color:#fff">On blue, 1<sup>st</sup>', "On blue, 1st"),
    ("a.html", '<div style="display:flex"><span>30</span><span>14</span></div>', "30 14"),
    (
        "a.html",
        '<style>p{counter-increment:n}p:before{content:"第" counter(n) "条"}</style><p>a<p>b',
        "第1条 a\n第2条 b",
    ),
    (
        "a.csv",
        "Branch,H1,,H2,\n,Plan,Real,Plan,Real\nA,1,2,3,4\nB,5,,6,",
        "Branch: A | H1 Plan: 1 | H1 Real: 2 | H2 Plan: 3 | H2 Real: 4\nBranch: B | H1 Plan: 5 | H2 Plan: 6",
    ),
    ("a.html", '<p>No. <span style="background:black">1234</span>', "No."),
    ("a.csv", "Item,Qty,Sum\nInk,2,8\n,Total,8", "Item: Ink | Qty: 2 | Sum: 8\nTotal | Sum: 8"),
    ("a.csv", "Hours,8-18\nResponse,4 h", "Hours | 8-18\nResponse | 4 h"),
    ("a.csv", "Day,1,2,3,4\nIto,early,,,late", "Day: Ito | 1: early | 4: late\n2 | 3"),
    ("a.html", '<p style="position:relative">Fee 7<i style="position:absolute;inset:0;background:#000"></i>', "[…]"),
    (
        "a.html",
        '<div style="display:grid;grid-template-columns:2fr repeat(2,1fr)"><b>Plan</b><b>Seats</b><b>Price</b>'
        '<p>Pro</p><p></p><p>$40</p><p>Trial</p><p style="grid-column:span 2">$0</p></div>',
        "Plan: Pro | Price: $40\nPlan: Trial | Seats / Price: $0",
    ),
    (
        "a.html",
        "<style>.r{display:flex}</style><div><div class=r><p>Item<p>Fee</div><div class=r><p>Desk<p>4</div></div>",
        "Item: Desk | Fee: 4",
    ),
    ("a.html", "<math><msup><mi>x</mi><mn>2</mn></msup></math>", "x^2"),
    ("a.rtf", r"{\rtf1 Buyer\tab\tab Seller\par Ann\tab Bo\par}", "Buyer | Seller\nAnn | Bo"),
    ("a.rtf", r"{\rtf1 1.\tab Ask\par (b)\tab Book\par}", "1. Ask\n(b) Book"),
    ("a.csv", "担当,人事部\n更新日,2026年9月1日", "担当 | 人事部\n更新日 | 2026年9月1日"),
    ("a.rtf", r"{\rtf1\ansicpg932 \'97\'4c\'8b\'8b{\deleted 15}\u26085?}", "有給日"),
]


@pytest.mark.parametrize(("name", "content", "text"), SPELLINGS, ids=range(len(SPELLINGS)))
def test_other_spellings(name, content, text):
    assert "\n".join(lines(name, word_xml(f"<w:p>{content}</w:p>") if name == "a.docx" else content)) == text


def test_a_raised_digit_does_not_vouch_for_a_larger_number():
    assert unsourced_figures("The limit is $501.", "Up to $50¹ each")
    assert not unsourced_figures("The limit is $50.", "Up to $50¹ each")


def test_clause_numbers_count_on_and_restart_as_printed():
    levels = {0: Level("japaneseCounting", "第%1条", 11), 1: Level("decimal", "%1.%2", all_decimal=True)}
    counter = Counter()
    assert [counter.next(levels, at) for at in (0, 1, 1, 0, 1)] == ["第十一条", "11.1", "11.2", "第十二条", "12.1"]


STAFF = [["Name", "Salary", "Desk", "Phone"], ["Gone", 1, "1F", "x1"], ["Mara", 91000, "4F", "x2"]]


def hidden_in_xlsx():
    book = openpyxl.load_workbook(io.BytesIO(xlsx([*STAFF, ["Old", 2, "2F", "x3"], ["Bo", 3, "5F", "x4"]])))
    sheet = book.active
    sheet.column_dimensions["B"].hidden = sheet.row_dimensions[2].hidden = True
    sheet["D5"].number_format = ";;;"
    for cell in sheet[4]:
        cell.font = Font(strike=True)
    for cell in sheet[1]:
        cell.font, cell.fill = Font(color="FFFFFF"), PatternFill("solid", fgColor="000080")
    return saved(book)


def test_hidden_rows_columns_and_cells_are_left_out():
    mara = "Name: Mara | Desk: 4F | Phone: x2"
    assert lines("a.xlsx", hidden_in_xlsx()) == [mara, "Name: Bo | Desk: 5F"]
    sheet = (old := xlwt.Workbook()).add_sheet("Staff")
    for r, c in ((r, c) for r in range(3) for c in range(4)):
        sheet.write(r, c, STAFF[r][c])
    sheet.col(1).hidden = sheet.row(1).hidden = True
    assert lines("a.xls", saved(old)) == [mara]
    table = odf_table([[[str(cell)] for cell in row] for row in STAFF])
    off = 'table:visibility="collapse"'
    table = table.replace('table:number-columns-repeated="4"', f"/><table:table-column {off}")
    table = table.replace("</table:table-row><table:table-row", f"</table:table-row><table:table-row {off}", 1)
    assert lines("a.fods", open_document("spreadsheet", table)) == [mara]


def test_a_list_that_is_worked_from_keeps_hidden_rows_but_not_struck_ones():
    assert [row[0] for row in sheets_in(hidden_in_xlsx())[0].rows] == ["Name", "Gone", "Mara", "", "Bo"]


VENDORS = [["Vendor", "Status", "Fee"], ["Acme", "Active", 5], ["Bolt", "Ended", 700], ["Cog", None, 90]]
STRUCK = Font(strike=True)


@pytest.mark.parametrize(
    ("rule", "left", "gaps"),
    [
        (FormulaRule(['$B2="ended"'], font=STRUCK), "Acme Cog", []),
        (FormulaRule(['AND($B2<>"",$C2<$C$4)'], font=STRUCK), "Bolt Cog", []),
        (FormulaRule(['NOT(ISERROR(SEARCH("end",$B2)))'], font=Font(color="FFFFFF")), "Acme Cog", []),
        (CellIsRule("equal", ['"Cog"'], font=STRUCK), "Acme Bolt", []),
        (FormulaRule(["$C2>9"], font=Font(color="FFFFFF"), fill=PatternFill(bgColor="CC0000")), "Acme Bolt Cog", []),
        (FormulaRule(["$C2<TODAY()"], font=STRUCK), "Acme Bolt Cog", ["struck_by_condition"]),
        (FormulaRule(["AND($C2"], font=STRUCK), "Acme Bolt Cog", ["struck_by_condition"]),
    ],
)
def test_a_conditional_format_is_worked_out_or_reported(rule, left, gaps):
    book = openpyxl.load_workbook(io.BytesIO(xlsx(VENDORS)))
    book.active.conditional_formatting.add("A2:C4", rule)
    document = read("a.xlsx", saved(book))
    assert [name for name, *_ in VENDORS[1:] if name in document.text] == left.split()
    assert [gap.code for gap in document.gaps] == gaps


def test_a_chart_does_not_bring_back_hidden_cells():
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        front, data, chart = book.add_worksheet(), book.add_worksheet("Our data"), book.add_chart({"type": "bar"})
        for r, row in enumerate([("Oslo", 5, 71), ("Gone", 9, 72), ("Rome", 6, 73)]):
            data.write_row(r, 0, row)
        data.set_row(1, options={"hidden": True})
        data.set_column(2, 2, options={"hidden": True})
        for c in (1, 2):
            chart.add_series({"categories": ["Our data", 0, 0, 2, 0], "values": ["Our data", 0, c, 2, c]})
        front.insert_chart(0, 0, chart)
    assert read("a.xlsx", file.getvalue()).sections[0].text == "Oslo: 5 | Rome: 6"


def test_a_row_that_is_merged_downwards_is_read_once():
    assert lines("a.xlsx", xlsx([["Reason:", "Worn out"], [], [], ["Cost:", 5]], [(0, 0, 2, 0), (0, 1, 2, 1)])) == [
        "Reason: | Worn out",
        "Cost: | 5",
    ]


def test_what_cannot_be_read_is_reported():
    document = read("a.xlsx", xlsx([["Item", "Price", "Total"], ["Desk", 120, "=B2*4"]]))
    assert (document.sections[0].text, document.gaps[0].code) == (
        "Item: Desk | Price: 120 | Total: =B2*4",
        "uncalculated",
    )
    document = read("a.rtf", r"{\rtf1 Pay is {\object\objemb{\*\objdata 00}} a day.}")
    assert (document.sections[0].text, document.gaps[0].code) == ("Pay is […] a day.", "embedded")


def test_hidden_and_covered_shapes_are_left_out():
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for at, words in enumerate(["Shown", "Hidden", "Covered"]):
        shapes.add_textbox(0, 1000 * at, 900, 900).text = words
    shapes[1]._element[0][0].set("hidden", "1")
    shapes.add_shape(1, 0, 2000, 900, 900).fill.solid()
    assert lines("a.pptx", saved(deck)) == ["Shown"]


@pytest.mark.parametrize("cover", ["black", "white", "picture", "invisible", "off the page"])
def test_pdf_text_that_does_not_show_is_left_out(cover):
    from PIL import Image
    from reportlab.lib.utils import ImageReader

    def draw(canvas):
        canvas.setFillGray(0.1)
        canvas.rect(60, 650, 200, 30, fill=1)
        canvas.setFillGray(1)
        canvas.drawString(72, 660, "White on dark.")
        canvas.setFillGray(0)
        canvas.drawString(72, 600, "It cost")
        canvas.drawString(900 if cover == "off the page" else 110, 600, "48,000", mode=3 * (cover == "invisible"))
        canvas.setFillGray(cover == "white")
        if cover == "picture":
            canvas.drawImage(ImageReader(Image.effect_noise((20, 20), 90)), 108, 595, 60, 18)
        elif cover in ("black", "white"):
            canvas.rect(108, 595, 60, 18, fill=1, stroke=0)

    assert lines("a.pdf", pdf(draw)) == ["White on dark.", "It cost"]


def test_pdf_ticks_keep_their_state_in_a_form_and_in_print():
    def draw(canvas):
        for y, words, is_ticked in ((600, "Drive", True), (570, "Stick", False)):
            canvas.acroForm.checkbox(name=words, x=72, y=y, size=10, checked=is_ticked)
            canvas.drawString(88, y, words)
            canvas.rect(72, y - 100, 10, 10)
            canvas.drawString(88, y - 100, words)
        canvas.line(73, 501, 81, 509)

    assert sorted(lines("a.pdf", pdf(draw))) == ["☐ Stick", "☐ Stick", "☒ Drive", "☒ Drive"]


def test_a_choice_that_is_ringed_is_marked_and_a_drawn_chart_is_reported():
    def draw(canvas):
        canvas.drawString(72, 700, "Approved / Refused")
        canvas.ellipse(130, 694, 182, 714)
        canvas.rect(110, 400, 30, 100, fill=1)
        for step in range(5):
            canvas.drawRightString(100, 400 + 30 * step, str(50 * step))

    document = read("a.pdf", pdf(draw))
    assert (document.sections[0].text, document.gaps[0].code) == ("Approved / ◉Refused", "chart")


def set_at(*texts, bar=None):
    """Each is x, y, its words and perhaps their size, in the order of drawing."""

    def draw(canvas):
        pdfmetrics.registerFont(UnicodeCIDFont("HeiseiMin-W3"))
        for x, y, words, *size in texts:
            canvas.setFont("Helvetica" if words.isascii() else "HeiseiMin-W3", *size or [10])
            canvas.drawString(x, y, words)
        if bar:
            canvas.line(*bar)

    return pdf(draw)


def in_rows(xs, *rows):
    return [(x, 600 - 14 * r, cell) for r, row in enumerate(rows) for x, cell in zip(xs, row, strict=False)]


HOTELS, GRADES = [("City", "Hotel"), ("Oslo", "120"), ("Rome", "95")], [("Grade", "Rate"), ("Staff", "7")]
APART = ["City: Oslo | Hotel: 120", "City: Rome | Hotel: 95", "Grade: Staff | Rate: 7"]
HALVES = ("", "H1", "H2", "Q3", "Q4"), ("Sales", "10", "12", "14", "15")
ACCOUNTS = [(72, 614, "Item"), (172, 614, "Plan"), (272, 614, "Real")]
ACCOUNTS += in_rows((72, 172, 240, 272, 340), ("Rent", "$", "5,000", "$", "(150)"), ("IT", "$", "1,800", "$", "-"))


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (in_rows((72, 140), *HOTELS) + in_rows((220, 290), *GRADES), APART),
        (in_rows((72, 140, 240, 310), HOTELS[0] + GRADES[0], HOTELS[1] + GRADES[1], HOTELS[2]), APART),
        (
            [(167, 614, "2025"), (287, 614, "2026"), *in_rows((72, 140, 200, 260, 320), *HALVES)],
            ["Sales | 2025 H1: 10 | 2025 H2: 12 | 2026 Q3: 14 | 2026 Q4: 15"],
        ),
        ([(72, 600, "氏　　名　山田"), (72, 586, "電　　話　0312")], ["氏 名 | 山田", "電 話 | 0312"]),
        (ACCOUNTS, ["Item: Rent | Plan: $ 5,000 | Real: $ (150)", "Item: IT | Plan: $ 1,800 | Real: $ -"]),
        ([(72, 610, "ゆう", 5), (72, 600, "有"), (84, 610, "か", 5), (82, 600, "暇"), (92, 600, "です")], ["有暇です"]),
        ([(82, 600, "有給"), (117, 600, "欠勤"), (72, 600, "□"), (107, 600, "■")], ["□有給 ■欠勤"]),
        (
            [(72, 600, "4.6", 40), (72, 570, "Rating"), (272, 600, "212", 40), (272, 570, "Open tickets")],
            ["4.6 Rating", "212 Open tickets"],
        ),
    ],
)
def test_pdf_text_is_read_as_it_is_laid_out(texts, expected):
    assert lines("a.pdf", set_at(*texts)) == expected


def test_a_heading_at_the_top_of_the_next_column_heads_its_own_text():
    left = (72, 600, "Parking", 14), (72, 584, "Permits are drawn by lot"), (72, 572, "each quarter.")
    document = read("a.pdf", set_at(*left, (300, 600, "Canteen", 14), (300, 584, "Lunch is at noon.")))
    assert [section.headings[0] for section in document.sections] == ["Parking", "Canteen"]


def test_cards_on_a_slide_keep_their_headings():
    deck, words = pptx.Presentation(), ["Strengths", "Staff", "Weaknesses", "Debt", "Chances", "Asia", "Threats", "Yen"]
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for at, text in enumerate(words):
        shapes.add_textbox(at // 2 % 2 * 1000, at // 4 * 1000 + at % 2 * 250, 900, 200 + at % 2 * 400).text = text
    assert lines("a.pptx", saved(deck)) == words


def test_what_is_drawn_out_of_turn_is_read_in_its_place():
    texts = (72, 500, "Last."), (72, 650, "First."), (72, 600, "Second."), (72, 550, "Third.")
    assert lines("a.pdf", set_at(*texts)) == ["First.", "Second.", "Third.", "Last."]


def test_a_row_that_a_page_break_cuts_stays_whole():
    rule = " ".join(["it is checked each quarter"] * 12)
    rows = [["Item", "Rule"], ["Fire", rule], ["Flood", "Sandbags"]]
    table = Table([list(map(Paragraph, row)) for row in rows], 120, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")])
    table.splitInRow = 1
    document = read("a.pdf", typeset(Spacer(1, 590), table))
    assert [section.text for section in document.sections] == [
        f"Item: Fire | Rule: {rule}",
        "Item: Flood | Rule: Sandbags",
    ]


@pytest.mark.parametrize(("names", "gaps"), [(("Fee", "Owner"), ["printed_across"]), (("Vendor", "Site"), [])])
def test_a_sheet_that_is_printed_across_pages_is_reported(names, gaps):
    def page(names):
        def draw(canvas):
            for x, y, words in in_rows((72, 400), names, *HOTELS[1:] * 2):
                canvas.drawString(x, y + 120, words)

        return draw

    assert [gap.code for gap in read("a.pdf", pdf(page(("Vendor", "Site")), page(names))).gaps] == gaps


def test_bars_with_no_scale_are_reported_and_a_sentence_keeps_its_figure():
    def draw(canvas):
        for at, height in enumerate((60, 80, 30)):
            canvas.rect(100 + 60 * at, 400, 30, height, fill=1)
            canvas.drawString(105 + 60 * at, 404 + height, str(height))
        canvas.drawString(100, 500, "In 3 months")

    document = read("a.pdf", pdf(draw))
    assert (document.sections[0].text, document.gaps[0].code) == ("In 3 months", "chart")


def test_a_fraction_stays_in_its_sentence_and_an_underline_is_none():
    texts = (72, 600, "Pay is"), (105, 606, "a + b"), (107, 593, "260"), (132, 600, "a day.")
    assert lines("a.pdf", set_at(*texts, bar=(104, 603, 128, 603))) == ["Pay is (a + b)/260 a day."]
    texts = (72, 600, "Pay is"), (105, 600, "500"), (105, 588, "260")
    assert "/" not in read("a.pdf", set_at(*texts, bar=(104, 598, 123, 598))).text


def test_the_figures_of_a_pie_chart_are_reported_and_not_read():
    def draw(canvas):
        for start, extent, gray in ((0, 120, 0.6), (120, 240, 0.8)):
            canvas.setFillGray(gray)
            canvas.wedge(100, 400, 300, 600, start, extent, fill=1)
        canvas.setFillGray(0)
        for x, y, words in ((72, 700, "Staff in 2026"), (220, 540, "33%"), (160, 450, "67%")):
            canvas.drawString(x, y, words)

    document = read("a.pdf", pdf(draw))
    assert (document.sections[0].text, document.gaps[0].code) == ("Staff in 2026", "chart")


RATES = [
    ["Expense", "Limit", "Condition"],
    ["Hotels in the larger cities of Europe", "$220", "Book a week ahead of it"],
]
RATES += [["Meals", "$60", "None"], ["Taxi", "$40", "Only at night or with heavy luggage"]]


@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize("rules", [None, "LINEBELOW", "LINEAFTER", "GRID"])
def test_pdf_rows_stay_whole_however_they_are_ruled(align, rules):
    style = [("VALIGN", (0, 0), (-1, -1), align), *[(rules, (0, 0), (-1, -1), 0.5, "black")] * bool(rules)]
    table = Table([list(map(Paragraph, row)) for row in RATES], 90, style=style)
    assert lines("a.pdf", typeset(table)) == [f"Expense: {a} | Limit: {b} | Condition: {c}" for a, b, c in RATES[1:]]


def test_pdf_from_a_spreadsheet_keeps_figures_under_names_that_they_do_not_line_up_with():
    def draw(canvas):
        for x, name in ((72, "City"), (172, "Hotel"), (272, "Approver")):
            canvas.drawString(x, 600, name)
        for y, (city, limit, approver) in ((586, ("Oslo", "120", "Ann")), (572, ("Rome", "95", "Bo"))):
            canvas.drawString(72, y, city)
            canvas.drawRightString(269, y, limit)
            canvas.drawString(272, y, approver)

    assert lines("a.pdf", pdf(draw)) == [
        "City: Oslo | Hotel: 120 | Approver: Ann",
        "City: Rome | Hotel: 95 | Approver: Bo",
    ]


@pytest.mark.parametrize(("suffix", "make"), [("xlsx", xlsx), ("docx", word_table)])
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            [["Name", "Ann", "Team", "Legal"], ["Start date", "May", "Cost centre", "4410"]],
            ["Name | Ann | Team | Legal", "Start date | May | Cost centre | 4410"],
        ),
        (
            [["Owner", "Finance"], ["Approver", "Ann"], ["Days", "30"]],
            ["Owner | Finance", "Approver | Ann", "Days | 30"],
        ),
        (
            [["Topic", "Question", "Answer", ""], ["Data", "Kept?", "No", "Mostly"], ["Logs", "Sold?", "No", "Never"]],
            [
                "Topic: Data | Question: Kept? | Answer: No | Mostly",
                "Topic: Logs | Question: Sold? | Answer: No | Never",
            ],
        ),
        (
            [["City", "Limit", "", "Grade", "Rate"], ["Oslo", "5", "", "A", "7"]],
            ["City: Oslo | Limit: 5", "Grade: A | Rate: 7"],
        ),
        (
            [["Item", "2025", "", "2026", "Change"], ["Rent", "5", "", "6", "1"]],
            ["Item: Rent | 2025: 5 | 2026: 6 | Change: 1"],
        ),
    ],
)
def test_a_table_is_read_as_it_is_meant(suffix, make, rows, expected):
    assert lines(f"a.{suffix}", make(rows)) == expected


@pytest.mark.parametrize(
    ("text", "dated", "edition"),
    [
        (
            "---\nupdated: 2026-04-01\nversion: 3\nsupersedes: Old\n---\nText.",
            "2026-04-01",
            ("2026-04-01", "3", ("Old",)),
        ),
        ("Version 2.1 | Effective: 1 April 2026 | Next review: 1 May 2027", "2026-04-01", ("1 April 2026", "2.1")),
        (
            "Last updated March 2026. This policy replaces the 2022 rules.",
            "2026-03-01",
            ("March 2026", "", ("2022 rules",)),
        ),
        ("2020年4月1日 制定\n\n令和8年4月1日 改定\n\n第３版", "2026-04-01", ("令和8年4月1日", "3")),
        (
            "本規程は、旧出張規程に代わるものとする。\n\n"
            + "条文。\n\n" * 30
            + "この規程は、2026年4月1日から施行する。",
            "2026-04-01",
            ("2026年4月1日", "", ("旧出張規程",)),
        ),
        (
            "条文。\n\n" * 30 + "2. 国内出張旅費規程は、廃止する。\n3. 「在宅勤務規程」は、本規則をもって廃止する。",
            None,
            ("", "", ("国内出張旅費規程", "在宅勤務規程")),
        ),
        ("This policy has been superseded by Travel 2026.", None, ("", "", (), "Travel 2026")),
        ("Effective: 01/04/2026", None, ("01/04/2026",)),
        ("Prices were updated on 1 May 2020. Install version 3 of the app. A card replaces cash.", None, ()),
    ],
)
def test_what_a_page_says_of_itself(text, dated, edition):
    document = read("a.md", text)
    assert (document.dated, document.edition) == (dated and date.fromisoformat(dated), Edition(*edition))


def test_outlook_mail_gives_its_subject_and_sender():
    fields = {"__substg1.0_0037001F": "経費の締切", "__substg1.0_0C1A001F": "Ann"}
    document = read("a.msg", msg(["月末です。"], {name: text.encode("utf-16-le") for name, text in fields.items()}))
    assert document.text == "# 経費の締切\n\nFrom: Ann\n月末です。"


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp1250", "Łódź Stal"),
        ("cp1251", "Газпром"),
        ("cp932", "ｿﾆｰ"),
        ("cp1254", "Arçelik A.Ş."),
        ("cp1250", "Gdańsk"),
        ("cp1250", "Győr"),
        ("cp1254", "Doğan"),
    ],
)
def test_a_short_file_is_never_garbled_and_its_encoding_can_be_stated(encoding, name):
    data = f"name,site\n{name},x\n".encode(encoding)
    assert sheets_in(data, encoding)[0].rows[1][0] == name
    try:
        assert sheets_in(data)[0].rows[1][0] == name
    except Unreadable as error:
        assert error.causes[0].code == "unclear_encoding"


def test_utf8_survives_an_escape_and_a_stray_byte_is_reported():
    assert lines("a.txt", "\x1b[1m経費\x1b[0m") == ["経費"]
    document = read("a.txt", "経費は月末までに申請".encode() + b"\xff")
    assert (document.sections[0].text, document.gaps[0].code) == ("経費は月末までに申請\ufffd", "lost_characters")


def test_a_link_shows_its_host_and_text_cannot_pose_as_one():
    text = "See bank.example <https://evil.example|here>"
    own = resolved([Link(4, 16, "https://bank.example@pаy.example/x")], None)
    assert with_own_links(text, own) == (
        "See <https://p%D0%B0y.example/x|bank.example> (xn--py-7kc.example) &lt;https://evil.example|here&gt;"
    )


@given(st.lists(st.tuples(st.text(" \n\v\xa0aあ1\u200b", max_size=5), st.booleans(), st.booleans()), max_size=8))
def test_a_link_covers_its_own_words_whatever_is_dropped_around_them(parts):
    spans = [
        Span(text.replace("a", "L") if linked else text, Look(struck=struck, url="u" * linked))
        for text, linked, struck in parts
    ]
    for line in lines_of(spans):
        inside = "".join(line.text[link.start : link.end] for link in line.links)
        assert "a" not in inside
        assert inside.count("L") == line.text.count("L")


@pytest.mark.parametrize("name", SAMPLE_NAMES)
def test_a_damaged_file_is_read_or_refused_with_a_cause(name):
    chance = random.Random(name)
    for _ in range(12):
        with suppress(Unreadable):
            for section in read(name, damaged(sample(name), chance)).sections:
                assert section.text.encode()
                assert all(0 <= link.start < link.end <= len(section.text) for link in section.links)


def repeated(rows, columns):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}"><text:p>x</text:p></table:table-cell>'
    row = f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'
    return open_document("spreadsheet", f"<table:table>{row}</table:table>")


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("a.fods", repeated(10**9, 1000), "too_many_cells"),
        ("a.fods", repeated(1, 10**9), "too_many_cells"),
        ("a.rtf", r"{\rtf1" + "{" * 9999, "too_deep"),
        ("a.rtf", r"{\rtf1 Cut", "not_rtf"),
        ("a.html", "<div>" * 9999 + "Deep", "too_deep"),
        ("a.odt", zipped({"META-INF/manifest.xml": "<a><encryption-data/></a>", "content.xml": "x"}), "password"),
    ],
    ids=range(6),
)
def test_a_small_file_that_asks_for_too_much_is_refused(name, content, code):
    with pytest.raises(Unreadable) as raised:
        read(name, content)
    assert raised.value.causes[0].code == code


@pytest.mark.parametrize("name", SAMPLE_NAMES)
def test_every_format_is_held_to_the_limit_on_text(name, monkeypatch):
    monkeypatch.setattr(limits, "MOST_CHARACTERS", 10)
    with pytest.raises(Unreadable) as raised:
        read(name, sample(name))
    assert raised.value.causes[0].code == "too_many_characters"
