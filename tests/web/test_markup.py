import re

import pytest

from pengrade.web.markup import MAX_FORMATTED, inert, prose_html, typed_html

PICTURE = "data:image/png;base64,AAAA"


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        (r"2$\times$2, a $k$NN", [r"\times", "k"]),
        ("$a_1 * b_1 * c$ and $$x < y$$", ["a_1 * b_1 * c", "x &lt; y"]),
        (r"\begin{align*}a\\b\end{align*}", [r"\begin{align*}a\\b\end{align*}"]),
        (r"\\(a\\) $\text{if $b$}$ $c$$d$", ["a", r"\text{if $b$}", "c", "d"]),
        ("<center>$x$</center>", ["x"]),
        ("$5 or $6, $7-$9, and $2$ or $k$", ["2", "k"]),
        (r"\$a and \$b, `$c` and `$d`, <code>$e$</code> ![$f$](x)", []),
        ("```\n$a$\n```\n\n    $b$", []),
        ("$a\n\nb$", []),
    ],
)
def test_maths_is_found_where_jupyter_finds_it(typed, found):
    assert re.findall("<tex-math[^>]*>(.*?)</tex-math>", prose_html(typed)) == found


@pytest.mark.parametrize("typed", ["$5 or $6", "@@0@@ and @@7@@", "${" * 5000])
def test_what_is_not_maths_stays_as_it_was(typed):
    assert prose_html(typed) == f"<p>{typed}</p>\n"


def test_words_that_rendering_hides_are_there_as_typed():
    assert typed_html("a <b and c> d") == "<pre>a &lt;b and c&gt; d</pre>"


@pytest.mark.parametrize("typed", ["![](attachment:a%20b.png)", "<img src='attachment:a b.png'>"])
def test_a_pasted_picture_shows(typed):
    assert f'<img src="{PICTURE}"' in prose_html(typed, (("a b.png", PICTURE),))


def test_a_picture_pasted_into_the_text_shows_however_large():
    large = PICTURE + "A" * MAX_FORMATTED
    assert f'<img src="{large}"' in prose_html(f"![]({large})")


@pytest.mark.parametrize("address", ["attachment:gone.png", "plot.png", "http://a.invalid/x.png"])
def test_a_picture_that_is_not_in_the_notebook_leaves_a_sign_and_loads_nothing(address):
    html = prose_html(f"![]({address}) <img src='{address}'>")
    assert html.count(f"Picture not in the notebook: {address.removeprefix('attachment:')}") == 2
    assert "<img" not in html


def test_html_keeps_tables_and_loses_all_that_acts():
    html = (
        '<table id="comment" style="position:fixed"><tr><td class="item" onclick="f()">1</table>'
        '<script>f()</script><a href="/">2</a><form><button data-key="f">3</button></form>'
    )
    assert inert(html) == "<table><tbody><tr><td>1</td></tr></tbody></table><a>2</a>3"
    assert "<b" not in prose_html('<img src="$"><b>$"> <tex-math>')
    assert "<script" not in prose_html(r"$\text{<script>f()</script>}$")


def test_a_very_long_answer_is_shown_whole():
    assert prose_html("<" * (MAX_FORMATTED + 1)).count("&lt;") == MAX_FORMATTED + 1
