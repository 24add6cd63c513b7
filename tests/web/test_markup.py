import pytest

from pengrade.web.markup import MAX_FORMATTED, answer_html, inert, prose_html

PICTURE = "data:image/png;base64,AAAA"


@pytest.mark.parametrize(
    "typed",
    ["a <b and c> d", "<!-- aside -->", "[k]: five", "[this](http://a.invalid)", "$5 or $6"],
)
def test_a_marker_sees_every_word_of_an_answer(typed):
    assert answer_html(typed) == f"<p>{typed.replace('<', '&lt;').replace('>', '&gt;')}</p>\n"


def test_maths_is_typeset_and_broken_maths_is_shown_as_typed():
    assert "<msup><mi>x</mi><mn>2</mn></msup>" in answer_html("$x^2$")
    assert "<code>x^</code>" in answer_html("$x^$")


def test_pasted_pictures_show_and_outside_ones_do_not_load():
    assert PICTURE in answer_html("![](attachment:a%20b.png)", (("a b.png", PICTURE),))
    large = PICTURE + "A" * MAX_FORMATTED
    assert f'<img src="{large}"' in answer_html(f"![]({large})")
    assert "src" not in prose_html("![](http://a.invalid/x.png) <img src='/students'>")


def test_html_keeps_tables_and_loses_all_that_acts():
    html = (
        '<table id="comment" style="position:fixed"><tr><td class="item" onclick="f()">1</table>'
        '<script>f()</script><a href="/">2</a><form><button data-key="f">3</button></form>'
    )
    assert inert(html) == "<table><tbody><tr><td>1</td></tr></tbody></table>23"
    assert "<script" not in answer_html(r"$\text{<script>f()</script>}$")


def test_a_very_long_answer_is_shown_whole():
    assert answer_html("<" * (MAX_FORMATTED + 1)).count("&lt;") == MAX_FORMATTED + 1
