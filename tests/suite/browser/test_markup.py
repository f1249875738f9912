"""The Markdown that `webfetch` writes for markup that real sites use."""

import pytest

from rig.web import WORDS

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
