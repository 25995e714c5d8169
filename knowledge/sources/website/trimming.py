"""Separates what a page says from the site around it."""

import re

import lxml.etree
import lxml.html
from lxml.html import HtmlElement

from knowledge.sources.website.addresses import identity, normalised

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_MAIN = ("//*[@itemprop='articleBody']", "//*[@role='main']", "//main", "//*[@id='main-content' or @id='content']")
# Whole class names or ids, from the common generators and themes.
_FURNITURE = re.compile(
    r"headerlink|hash-link|anchorjs-link|header-anchor|anchor-heading|toctree-wrapper|md-content__button|md-sidebar"
    r"|md-source-file|md-feedback|md-top|md-tags|rst-footer-buttons|related-pages|prev-next-(area|footer)"
    r"|pagination-nav|theme-doc-(footer|breadcrumbs|toc-mobile)|(theme-)?edit-this-page|edit-link|edit-page"
    r"|skip-(link|to-content)|cookie-(banner|consent|notice)|copybtn|viewcode-link|linenos|feedback-widget"
    r"|comments|comments-area|comment-(list|respond)|disqus_thread"
)
_AROUND_THE_CONTENT = re.compile(r"((site|page|global)[-_])?(footer|sidebar|navbar|masthead)|sphinxsidebar|related")
_TAB_SETS = "tabbed-set", "sd-tab-set", "tab-set"


def main_of(page: HtmlElement) -> HtmlElement:
    """The one element that the page marks as its content; or the one article in it, if that holds the top heading."""
    marked = next((found[0] for path in _MAIN if len(found := page.xpath(path)) == 1), None)
    body = page.find("body") if page.find("body") is not None else page
    main = body if marked is None or (marked.tag != "main" and not marked.text_content().strip()) else marked
    articles = main.xpath(".//article[not(ancestor::article)]")
    return articles[0] if len(articles) == 1 and articles[0].find(".//h1") is not None else main


def trim(main: HtmlElement, address: str) -> None:
    _name_headings(main)
    _label_tabs(main)
    _drop_teasers(main, address)
    _drop_furniture(main)


def _name_headings(main: HtmlElement) -> None:
    for section in main.xpath(".//div[@id][contains(concat(' ', @class, ' '), ' section ')]"):
        section.tag = "section"  # As older Sphinx writes it. The reader takes its id for its heading's.
    for heading in main.iter(*_HEADINGS):
        if not heading.xpath("@id | .//@id | .//a/@name | parent::section/@id"):
            marks = heading.xpath("parent::a | preceding-sibling::*[1][self::a or self::span][not(normalize-space())]")
            if name := next((each.get("id") or each.get("name") for each in marks), None):
                heading.set("id", name)


def _label_tabs(main: HtmlElement) -> None:
    """Each tab's name goes before its own text."""
    sets = [found for name in _TAB_SETS for found in main.find_class(name)]
    sets += main.xpath(".//*[@role='tablist']/ancestor::*[.//*[@role='tabpanel']][1]")
    for tabs in sets:
        labels = tabs.xpath("label | *[contains(@class, 'labels')]/label | (.//*[@role='tablist'])[1]//*[@role='tab']")
        panels = (
            tabs.xpath("*/*[contains(@class, 'tabbed-block')]")
            or tabs.xpath("label/following-sibling::*[1]")
            or tabs.xpath("*[@role='tabpanel'] | */*[@role='tabpanel']")
        )
        if len(labels) == len(panels):
            for label, panel in zip(labels, panels, strict=True):
                line = lxml.html.Element("p")
                line.text = f"{_words(label.text_content())}:"
                panel.addprevious(line)
            for control in (*labels, *tabs.findall("input")):
                control.drop_tree()


def _drop_teasers(main: HtmlElement, address: str) -> None:
    """A list of posts repeats the start of each, and would go on doing so after one was locked."""
    for article in main.findall(".//article"):
        heading = next(article.iter(*_HEADINGS), None)
        link = None if heading is None else heading.find(".//a[@href]")
        if link is not None and _is_all_of(link, heading) and (to := normalised(link.get("href"), address)):
            is_on_the_site = to.split("/")[:3] == address.split("/")[:3]
            if is_on_the_site and identity(to) != identity(address):
                article.drop_tree()


def _drop_furniture(main: HtmlElement) -> None:
    is_whole_page = main.tag in ("body", "html")
    for element in list(main.iterdescendants()):
        if isinstance(element.tag, str) and _is_furniture(element, is_whole_page):
            if element.get("id") and element.getparent().tag in _HEADINGS and not element.getparent().get("id"):
                element.getparent().set("id", element.get("id"))
            element.drop_tree()
    for link in main.xpath(".//a[starts-with(@href, '#')]"):
        if link.getparent().tag in _HEADINGS:
            lxml.etree.strip_attributes(link, "class", "href")


def _is_furniture(element: HtmlElement, is_whole_page: bool) -> bool:
    if element.tag in ("script", "noscript", "template", "nav"):
        return True
    # A section's id is made from its heading.
    names = [*element.get("class", "").split(), element.get("id", "") * (element.tag != "section")]
    if element.tag == "a" and element.get("href", "").startswith("#"):
        words = element.text_content().strip(" \u200b\n")
        if words in ("¶", "#", "§", "🔗", "\uf0c1") or (not words and element.getparent().tag in _HEADINGS):
            return True
    if element.tag in _HEADINGS or element.find(".//h1") is not None:
        return False
    if element.tag == "a" and element.getparent().tag in _HEADINGS and _is_all_of(element, element.getparent()):
        return False  # Some themes make the whole heading its permalink.
    is_around = element.tag == "header" or any(map(_AROUND_THE_CONTENT.fullmatch, names))
    return any(map(_FURNITURE.fullmatch, names)) or (is_whole_page and is_around)


def _is_all_of(inner: HtmlElement, outer: HtmlElement) -> bool:
    return _words(inner.text_content()) == _words(outer.text_content())


def _words(text: str) -> str:
    return " ".join(text.split())
