"""The Markdown that `webfetch` writes for markup that real sites use."""

import pytest

from support.rig.web import WORDS

CASES = {
    "a caption": (
        "<table><caption>Sizes</caption><tr><th>A<tr><td>1</table>",
        "Sizes\n\n| A |\n| --- |\n| 1 |",
    ),
    "cells that span": (
        "<table><tr><th colspan=2>A<tr><td rowspan=2>r<td>1<td>2<tr><td>3<td>4</table>",
        "| A |  |  |\n| --- | --- | --- |\n| r | 1 | 2 |\n|  | 3 | 4 |",
    ),
    "a line of code in a table": (
        "<table><tr><th>Key<th>Use<tr><td>a<td><pre><code>a = 1\n</code></pre></table>",
        "| Key | Use |\n| --- | --- |\n| a | `a = 1` |",
    ),
    "a table inside a layout": (
        "<table><tr><td>Side<td><table><tr><td>A<tr><td>1</table></table>",
        "Side\n\n| A |\n| --- |\n| 1 |",
    ),
    "nested lists": (
        "<ol start=9><li>a<ol><li>b<pre>x\n\ny</pre></ol><li>c<ul><li>d</ul></ol>",
        "9. a\n   1. b\n\n      ```\n      x\n\n      y\n      ```\n10. c\n    - d",
    ),
    "a task list": (
        "<ul><li><input type=checkbox checked> a<li><input type=checkbox> b</ul>",
        "- [x] a\n- [ ] b",
    ),
    "lines that only tags end": (
        "<pre data-language=go><span class=line>a</span><span class=line>b</span></pre>",
        "```go\na\nb\n```",
    ),
    "lines that end themselves": (
        "<pre class='brush: js'><span class=line>a</span>\n<span class=line>b</span></pre>",
        "```js\na\nb\n```",
    ),
    "no language": ("<div class=highlight-default><pre>a</pre></div>", "```\na\n```"),
    "a card": (
        "<a href='http://localhost/a'><h3>Title</h3><p>Text</p></a>",
        "### Title\n\nText\n\n<http://localhost/a>",
    ),
    "a power": ("2<sup>32</sup> on the 1<sup>st</sup>", "2^32 on the 1st"),
    "a formula": (
        "<math><mi>x</mi><annotation encoding='application/x-tex'>x_1</annotation></math>"
        "<span class=katex-html>x1</span>",
        "$x_1$",
    ),
    "furniture known only by its name": (
        "<a href='#c'>Skip to content</a><div class=sidebar>Menu</div>Text<div id=footer>(c)</div>",
        "Text",
    ),
    "two flavours of one example": (
        "<pre><input type=checkbox><code class='language-js mjs'>import a</code>"
        "<code class='language-js cjs'>require(a)</code></pre>",
        "```js\nimport a\n```\n\n```js\nrequire(a)\n```",
    ),
    "powers and indexes": (
        "2<sup>n</sup>, 2<sup>n+1</sup>, x<sub>i</sub>, 1<sup>st</sup>",
        "2^n, 2^(n+1), x_i, 1st",
    ),
    "an asterisk in italics": ("f(<em>a</em>, <em>*</em>, <em>**b</em>)", "f(*a*, *, **b)"),
    "icons in cells": (
        "<table><tr><th>a<th>b<th>c<tr><td><svg><title>Yes</title></svg>"
        "<td><svg class='icon icon-x'></svg><td><svg aria-label=Dot></svg>ok</table>",
        "| a | b | c |\n| --- | --- | --- |\n| Yes | No | ok |",
    ),
    "a warning in an aside": (
        "<aside>Menu</aside><aside class='box warning'>Hot</aside><p>Text",
        "Hot\n\nText",
    ),
    "content inside such a name": ("<div class=sidebar><main>Text</main></div>", "Text"),
    "a menu that is never closed": (f"<div class=navbar><p>{WORDS}", WORDS.strip()),
}


@pytest.mark.parametrize(("html", "markdown"), CASES.values(), ids=CASES)
def test_markup_keeps_its_meaning(tools, site, html, markdown):
    site.pages["/"] = html
    assert tools.text("webfetch", url=site.url).partition("\n\n")[2] == markdown


def test_a_markdown_files_outline_has_its_headings_and_nothing_else(tools, site):
    text = "# C# ##\r\n```a```\r\n  ```\r\n# comment\r\n  ```\r\n## Use {#usage}\r\n"
    site.pages["/a.md"] = 200, {"Content-Type": "text/plain"}, text
    outline = tools.text("webfetch", url=f"{site.url}/a.md", mode="outline")
    assert outline == "- C# (#c)\n  - Use (#usage)"


def test_an_api_entry_is_in_the_outline_and_comes_with_its_description(tools, site):
    site.pages["/"] = """<h1>API</h1>
        <dl><dt class=sig id=m.A>class A(<em>x</em>)<dd>An A.
            <dl><dt class=sig id=m.A.f>f(<em>*</em>)<dd>Does f.</dl></dl>
        <details><summary><section id=method.g><a href=s>Source</a><h4>fn g()</h4>
            </section></summary><div>Does g.<h2>Examples</h2>g()</div></details><p>Other"""
    outline = tools.text("webfetch", url=site.url, mode="outline")
    assert "  - class A (#m.A)\n    - f (#m.A.f)" in outline
    assert "`f(*)`" in tools.text("webfetch", url=site.url, section="m.A.f")
    method = tools.text("webfetch", url=site.url, section="#method.g")
    assert "Does g." in method and "Examples" in method and "Other" not in method
