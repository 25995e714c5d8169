"""Equations on one line, as a person would type them: (a+b)/2, x^2."""

import re

from knowledge.readers.xml import Element, attributes, tag_of


def from_office(element: Element | None) -> str:
    """Office Math."""
    if element is None or (tag := tag_of(element)).endswith("Pr") or tag in ("del", "moveFrom"):
        return ""

    def part(name: str) -> str:
        return from_office(element.find(f"{{*}}{name}"))

    def setting(name: str, default: str) -> str:
        return attributes(element.find(f"{{*}}{tag}Pr/{{*}}{name}")).get("val", default)

    match tag:
        case "t":
            return str(element.text or "")
        case "r" if any(
            attributes(mark).get("val", "1") in ("1", "true") for mark in element.iter("{*}strike", "{*}vanish")
        ):
            return ""
        case "f":
            return _fraction(part("num"), part("den"))
        case "sSup" | "sSub" | "sSubSup":
            return _scripts(part("e"), part("sub"), part("sup"))
        case "sPre":
            return f"{_scripts('', part('sub'), part('sup'))} {part('e')}"
        case "limLow" | "limUpp":
            return _scripts(part("e"), *((part("lim"), "") if tag == "limLow" else ("", part("lim"))))
        case "nary":
            return f"{_scripts(setting('chr', '∫'), part('sub'), part('sup'))}{part('e')}"
        case "rad":
            return _root(part("e"), part("deg"))
        case "func":
            return f"{part('fName')} {part('e')}"
        case "d":
            inner = setting("sepChr", "|").join(map(from_office, element.findall("{*}e")))
            return f"{setting('begChr', '(')}{inner}{setting('endChr', ')')}"
        case "acc":
            return part("e") + setting("chr", "\u0302")
    between = {"m": "; ", "eqArr": "; ", "oMathPara": "; ", "mr": ", "}.get(tag, "")
    return between.join(filter(None, map(from_office, element)))


def from_mathml(element: Element) -> str:
    tag = tag_of(element).rpartition(":")[2]
    if tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts = [from_mathml(child) for child in element]
    match tag, parts:
        case "mfrac", [above, below]:
            return _fraction(above, below)
        case ("msup" | "mover", [base, raised]):
            return _scripts(base, "", raised)
        case ("msub" | "munder", [base, lowered]):
            return _scripts(base, lowered, "")
        case ("msubsup" | "munderover", [base, lowered, raised]):
            return _scripts(base, lowered, raised)
        case "mroot", [base, degree]:
            return _root(base, degree)
        case "msqrt", _:
            return _root("".join(parts), "")
        case "mfenced", _:
            return f"{element.get('open', '(')}{', '.join(parts)}{element.get('close', ')')}"
    return str(element.text or "").strip() + {"mtable": "; ", "mtr": ", "}.get(tag, "").join(filter(None, parts))


def _fraction(above: str, below: str) -> str:
    """The spaces keep 1½ from being 11/2."""
    return f" {_grouped(above)}/{_grouped(below)} "


def _scripts(base: str, lowered: str, raised: str) -> str:
    return base + "".join(f"{sign}{_grouped(part)}" for sign, part in (("_", lowered), ("^", raised)) if part) + " "


def _root(base: str, degree: str) -> str:
    return f"{_grouped(base)}^(1/{degree}) " if degree else f"√{_grouped(base)} "


def _grouped(text: str) -> str:
    text = text.strip()
    return text if re.fullmatch(r"[\d.,]+|[^\W\d]+|\([^()]*\)|.?", text) else f"({text})"
