"""Makes the samples beside it, in formats that only an office suite writes. Needs LibreOffice.

./run python -m tests.knowledge.readers.samples.make
"""

import gzip
import subprocess
import tempfile
from pathlib import Path

from tests.office_files import odf_frame, odf_paragraph, odf_table, open_document

_NUMBERS = """<text:list-style style:name="L">
    <text:list-level-style-number text:level="1" style:num-prefix="第" style:num-suffix="条" style:num-format="1"/>
    <text:list-level-style-number text:level="2" style:num-prefix="(" style:num-suffix=")" style:num-format="a"/>
    </text:list-style>"""


def p(*pieces):
    return odf_paragraph(pieces)


def _list(*items, settings='text:style-name="L"'):
    return f"<text:list {settings}>{''.join(f'<text:list-item>{item}</text:list-item>' for item in items)}</text:list>"


def _tick(state, label):
    kind = 'text:name="a" field:type="vnd.oasis.opendocument.field.FORMCHECKBOX"'
    return p(
        f'<field:fieldmark {kind}><field:param field:name="Checkbox_Checked" field:value="{state}"/></field:fieldmark>',
        label,
    )


def main():
    opening = p("Gifts up to $50", ("raised", "1"), " need ", ("link", "this form"), ".")
    table = odf_table([[["City"], ["Hotel"], ["Meals"]], [["大阪"], ["120"], ["30"]], [["Rome"], ["95"], ["25"]]])
    note = f'<text:note text:note-class="footnote"><text:note-body>{p("Working days.")}</text:note-body></text:note>'
    text = [
        opening,
        p("Leave is ", ("struck", "15"), "20 days", ("hidden", " or 35"), note, "."),
        _list(p("目的") + _list(p("Scope"), settings=""), settings='text:style-name="L" xml:id="one"'),
        p("Between."),
        _list(p("定年"), settings='text:style-name="L" text:continue-list="one"'),
        table,
        _tick("true", "Company drive") + _tick("false", "USB stick"),
        p("Note.", odf_frame(f"<draw:text-box>{p('No visitors after 19:00.')}</draw:text-box>")),
    ]
    slide = odf_frame(f"<draw:text-box>{opening}</draw:text-box>") + odf_frame(table, 6)
    off_slide = odf_frame(f"<draw:text-box>{p('Old plan')}</draw:text-box>", 90)
    sources = {
        "policy.fodt": (open_document("text", "".join(text), _NUMBERS), ["doc", "docx", "odt", "rtf"]),
        "deck.fodp": (open_document("presentation", f"<draw:page>{slide}{off_slide}</draw:page>"), ["ppt"]),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, (source, suffixes) in sources.items():
            Path(folder, name).write_text(source, encoding="utf-8")
            for suffix in suffixes:
                command = ["soffice", f"-env:UserInstallation=file://{folder}/profile", "--convert-to", suffix, name]
                subprocess.run(command, cwd=folder, check=True)
                made = Path(folder, name).with_suffix(f".{suffix}")
                Path(__file__).with_name(f"{made.name}.gz").write_bytes(gzip.compress(made.read_bytes(), mtime=0))


if __name__ == "__main__":
    main()
