"""One answer on the marking page, and the same answer in JupyterLab."""

import json
import re
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from tests.helpers.browser import cut_off
from tests.helpers.gradebooks import handin, notebook, result
from tests.helpers.jupyterlab import jupyterlab

DOT = (
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk"
    "+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
ANSWER = r"""## A 2$\times$2 grid, and a $k$NN

H<sub>2</sub>O is **wet**,<br>and x<sup>2</sup> is *not*. It costs \\$5, or `$6`.
This line joins the last, and $a_1 * b_1 * c_1$ has no emphasis.

\begin{align}
d &= \sqrt{x^2 + y^2} \\
  &\le |x| + |y| \label{bound}
\end{align}

\begin{equation}
\binom{n}{k} = \frac{n!}{k!\,(n-k)!}
\end{equation}

$$\begin{aligned} a &= 1 \\ b &< 2 \end{aligned}$$

\begin{eqnarray} p &=& q \\ r &=& s \end{eqnarray}

Inline: $\begin{align*} u &= v \end{align*}$, \\(z\\), $\mbox{if } w$ and
$\newcommand{\R}{\mathbb{R}} m \in \R$, then $n \in \R$.
Commands: $y + \nosuch + 1$ and $\DeclareMathOperator{\sd}{sd} \sd x$.

| Size | Means |
|---|--:|
| $|k|$ | how ~~few~~ many |

1. first
   - inner

> quoted

```python
for row in rows:
    return "$row$"
```

<img src="attachment:dot.png" width="20"> ![](attachment:dot.png)
"""
FORMULAS = 15
# The elements and words, with each formula as its symbols, its rows and whether it is displayed.
OUTLINE = """(root, formula) => {
    const walk = (node) => {
        if (node.nodeType == Node.TEXT_NODE) return node.data;
        if (node.matches(".jp-InternalAnchorLink")) return "";
        if (node.matches(formula)) {
            const maths = node.querySelector("math").cloneNode(true);
            maths.querySelector("annotation")?.remove();
            const symbols = maths.textContent.normalize("NFKC")
                .replace(/[^\\p{L}\\p{N}=<+!×≤∈]/gu, "");
            const rows = Math.max(1, maths.querySelectorAll("mtr").length);
            const bars = maths.querySelectorAll("mfrac:not([linethickness^='0'])").length;
            const displayed = maths.getAttribute("display") == "block";
            return `[${symbols} rows=${rows} bars=${bars} ${displayed}]`;
        }
        const inside = [...node.childNodes].map(walk).join("");
        if (node.matches("img")) return `<img ${node.naturalWidth} ${node.width}>`;
        const tag = { del: "s" }[node.localName] ?? node.localName;
        return node.matches("span, div") ? inside : `<${tag}>${inside}</${tag}>`;
    };
    return walk(root);
}"""


@pytest.fixture
def saved():
    return notebook(ANSWER, attachments={"dot.png": {"image/png": DOT}}, metadata={})


@pytest.fixture
def shown(book, url, open_page, saved):
    book.store(handin(1), "digest", result(ANSWER), saved)
    page = open_page(url)
    refused = []
    page.on("console", lambda message: message.type == "error" and refused.append(message.text))
    page.goto(urljoin(url, "/mark/why"))
    expect(page.locator("#answer .katex, #answer .as-typed")).to_have_count(FORMULAS)
    yield page.locator("#answer .rendered")
    assert refused == []


def outline(answer, formula):
    return re.sub(r"\s*(<[^<>]*>)\s*", r"\1", " ".join(answer.evaluate(OUTLINE, formula).split()))


def test_maths_html_and_pictures_show_at_every_width(shown):
    assert shown.locator(".as-typed").all_inner_texts() == []
    text = outline(shown, "tex-math")
    for expected in (
        "A 2[× rows=1 bars=0 false]2 grid, and a [k rows=1 bars=0 false]NN",
        "H<sub>2</sub>O",
        "[d=x2+y2≤x+y rows=2 bars=0 true]",
        "[nk=n!k!nk! rows=1 bars=1 true]",
        "[a=1b<2 rows=2 bars=0 true]",
        "<td>[k rows=1 bars=0 false]</td>",
        "<img 1 20><img 1 1>",
    ):
        assert expected in text
    for width in (768, 1024, 1366):
        shown.page.set_viewport_size({"width": width, "height": 768})
        assert cut_off(shown.page, "#answer :is(tex-math, table, pre, img)") == []


@pytest.mark.slow
def test_the_answer_is_as_jupyterlab_shows_it(shown, saved, browser, tmp_path):
    cells = json.loads(saved)["cells"][1:]
    whole = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    (tmp_path / "answer.ipynb").write_text(json.dumps(whole))
    with jupyterlab(tmp_path, "answer.ipynb", tmp_path) as url, browser.new_page() as lab:
        lab.goto(url)
        theirs = lab.locator(".jp-RenderedMarkdown")
        expect(theirs.locator("mjx-container")).to_have_count(FORMULAS, timeout=300_000)
        assert outline(shown, "tex-math") == outline(theirs, "mjx-container")
