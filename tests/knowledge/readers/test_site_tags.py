import pytest

from knowledge.readers.formats import read_bytes

FRONT = "---\ntitle: Leave\n---\n"


def section_of(markdown):
    (section,) = read_bytes(markdown.encode(), "page.md").sections
    return section


@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        ("You get {% comment %}15, until March:\n{% endcomment %}20 days.", "You get 20 days."),
        ("You get 20 days.{%- comment -%} Or 15", "You get 20 days."),
        ('Ask in {% slack_channel "people-ops" %}.', "Ask in people-ops."),
        ('{% alert "Closed on Friday." "warning" %} Plan ahead.{% endalert %}', "Closed on Friday. Plan ahead."),
        ('See {{< figure src="img/map.png" title="the map" >}}.', "See the map."),
        ('Type `{% page "/a/" %}` or {% raw %}{% alert %}{% endraw %}.', 'Type {% page "/a/" %} or {% alert %}.'),
        ("{% if us %}10{% else %}25{% endif %} days, {{ site.owner }}", None),
    ],
)
def test_tags_give_what_the_built_page_shows(typed, seen):
    assert section_of(FRONT + typed).text == (seen or typed)


@pytest.mark.parametrize(
    "address",
    [
        '{% page "https://example.com/form" %}',
        "{% link https://example.com/form %}",
        '{{< ref "https://example.com/form" >}}',
        "{{ 'https://example.com/form' | relative_url }}",
        "{{ site.baseurl }}https://example.com/form",
    ],
)
def test_tag_in_a_link_gives_its_address(address):
    section = section_of(f"{FRONT}Fill in [the form]({address}).")
    assert (section.text, section.links[0].url) == ("Fill in the form.", "https://example.com/form")


def test_page_with_no_front_matter_is_read_as_typed():
    assert section_of('Write {% page "a" %} here.').text == 'Write {% page "a" %} here.'
