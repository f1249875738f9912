"""What `webfetch` makes of a page that needs no browser."""

import pytest

from support.rig.web import WORDS

GUIDE = f"""<!doctype html><title>The  guide</title><script src="/analytics.js"></script>
<header>Site banner</header><nav><a href="/">Menu entry</a></nav>
<main><header><h1>Guide</h1></header><p>{WORDS}</p>
<p>See <a href="../api/">the API</a> for snake_case. <img alt="dot" src="data:image/png;base64,AA">
<section id="setup"><h2>Install it<a class="headerlink" href="#setup">&para;</a></h2>
<div class="highlight-python"><button>Copy</button><pre><span class="linenos">1</span>def f():
    # not a heading
    return "```" &lt; <b>x</b></pre></div>
<h3><a id="linux" href="#linux">On Linux</a></h3><p>Use apt.</p></section>
<h2>Options &amp; flags</h2>
<table><tr><th>Name<th>Type<tr><td><code>mode</code><td>a | b</table>
<table><tr><td>Example<td><pre><div>one</div><div>  two</div></pre></table>
<div role="tabpanel" hidden>Other tab</div><p hidden>Hidden text</p>
<dl><dt id="lib.run">run(x)<dd>Runs x.<dt id="lib.stop">stop()<dd>Stops.</dl>
<h2>Options &amp; flags</h2><p>Again.</p><h4>Deep</h4><p>The end.</p>
</main><footer>Site footer</footer>"""

SETUP = """## Install it

````python
def f():
    # not a heading
    return "```" < x
````

### On Linux

Use apt."""


@pytest.fixture
def fetch(tools, site):
    site.pages["/docs/guide/"] = GUIDE
    return lambda **arguments: tools.call("webfetch", url=f"{site.url}/docs/guide/", **arguments)


def body(result):
    assert not result.is_error, result.text
    return result.text.partition("\n\n")[2]


def test_code_headings_tables_and_links_survive_and_furniture_does_not(fetch, site, tools):
    result = fetch()

    assert result.text.startswith(f"Page: The guide <{site.url}/docs/guide/>\n\n# Guide\n")
    assert f"See [the API]({site.url}/docs/api/) for snake_case. dot\n" in result.text
    assert SETUP in result.text
    assert "| Name | Type |\n| --- | --- |\n| `mode` | a \\| b |" in result.text
    assert "```\none\n  two\n```" in result.text
    assert "Other tab" in result.text
    for furniture in ("Site banner", "Menu entry", "Site footer", "Copy", "Hidden text"):
        assert furniture not in result.text
    assert (tools.chromium.starts, site.requests) == ([], ["/docs/guide/"])


def test_the_outline_gives_anchors_that_find_their_sections(fetch):
    assert body(fetch(mode="outline")).splitlines() == [
        "- Guide (#guide)",
        "  - Install it (#setup)",
        "    - On Linux (#linux)",
        "  - Options & flags (#options-flags)",
        "    - run (#lib.run)",
        "    - stop (#lib.stop)",
        "  - Options & flags (#options-flags-1)",
    ]
    assert body(fetch(section="#options-flags-1")).endswith("Again.\n\n#### Deep\n\nThe end.")
    assert body(fetch(section="#linux")) == "### On Linux\n\nUse apt."


@pytest.mark.parametrize("name", ["#setup", "setup", "install-it", "## INSTALL IT", "nstall"])
def test_a_section_runs_to_the_next_heading_of_its_rank(fetch, name):
    assert body(fetch(mode="section", section=name)) == SETUP


def test_a_section_may_be_a_definition_named_by_the_url(fetch, tools, site):
    result = tools.call("webfetch", url=f"{site.url}/docs/guide/#lib.run", mode="section")
    assert body(result) == "run(x)\n:   Runs x."


def test_a_missing_section_lists_those_that_exist(fetch):
    result = fetch(mode="section", section="#nowhere")
    assert result.is_error
    assert "no section '#nowhere'" in result.text
    assert "Install it (#setup)" in result.text
    assert "Deep (#deep)" in result.text
    assert "needs `section`" in fetch(mode="section").text


def test_the_arguments_of_opencodes_own_tool_are_accepted(fetch):
    assert fetch(format="html", timeout=120).text == GUIDE
    text = fetch(format="text").text
    assert "See the API for snake_case." in text
    assert "\nInstall it\n\ndef f():\n" in text


def test_a_long_page_begins_with_its_outline(tools, site):
    site.pages["/"] = f"<h1>One</h1><p>{WORDS * 20}<h2>Two</h2>"
    assert body(tools.call("webfetch", url=site.url)).startswith(
        "Outline:\n- One (#one)\n  - Two (#two)\n\n# One"
    )


def test_every_post_of_a_list_is_kept(tools, site):
    site.pages["/"] = f"<article>First {WORDS}</article><article>Second</article>"
    assert body(tools.call("webfetch", url=site.url)).endswith("shell.\n\nSecond")


def test_a_markdown_file_has_sections_too(tools, site):
    text = "# Top\r\n\r\n## Build\r\n```sh\r\n# comment\r\n```\r\n## Test\r\nRun it."
    site.pages["/README.md"] = 200, {"Content-Type": "text/plain"}, text
    section = tools.text("webfetch", url=f"{site.url}/README.md", section="build")
    assert section == "## Build\r\n```sh\r\n# comment\r\n```"
