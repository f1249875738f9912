"""Markdown as GitHub renders it, with cmark-gfm, which shares no code with plainhook's parser."""

import re
import unicodedata
from collections import Counter, defaultdict
from html.parser import HTMLParser

import cmarkgfm
from cmarkgfm.cmark import Options

from benchmarks import parsers

FRONT_MATTER = re.compile(r"---\r?\n(.*?\n)---[ \t]*(?:\r?\n|\Z)", re.DOTALL)
MATH = re.compile(r"\$\$.+?\$\$|(?<![\w$])\$(?![\s\d])[^$\n]+(?<!\s)\$(?![\w$])", re.DOTALL)
HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
STRUCTURAL_ATTRIBUTES = {"href", "src", "id", "name", "class", "lang", "align", "start", "checked"}
VERBATIM_LANGUAGES = {"mermaid", "math"}
DATA_LANGUAGES = {"python": ".py", "json": ".json", "yaml": ".yml", "toml": ".toml"}


class Page(HTMLParser):
    """A rendered document.

    `structure` lists its tags with their attributes, and the trees of its front matter and of
    fences that parse. `verbatim` lists its inline code, math and diagrams. `text` is by place.
    """

    def __init__(self, source):
        super().__init__()
        self.structure, self.verbatim, self.links, self.headings = [], [], [], []
        self.text = defaultdict(str)
        self._open, self._language = Counter(), ""
        source = source.removeprefix("\ufeff")
        if front := FRONT_MATTER.match(source):
            self.structure.append(("front matter", parsers.shape(".yml", front[1])))
            self.text["front matter"], source = front[1], source[front.end() :]
        options = Options.CMARK_OPT_UNSAFE | Options.CMARK_OPT_FOOTNOTES
        self.feed(cmarkgfm.github_flavored_markdown_to_html(source, options))
        self.close()

    @property
    def anchors(self):
        """Each heading's anchor, by GitHub's rule."""
        uses, anchors = Counter(), []
        for heading in self.headings:
            kept = (c for c in heading.lower() if c in " -_" or unicodedata.category(c)[0] in "LMN")
            slug = "".join(kept).replace(" ", "-")
            anchors.append(f"{slug}-{uses[slug]}" if uses[slug] else slug)
            uses[slug] += 1
        return anchors

    def handle_starttag(self, tag, attributes):
        shown = {key: value if key in STRUCTURAL_ATTRIBUTES else "" for key, value in attributes}
        self.structure.append((tag, shown))
        self._open[tag] += 1
        if tag in HEADINGS:
            self.headings.append("")
        elif tag == "pre":
            self._language = shown.get("lang") or ""
        elif tag == "a" and shown.get("href"):
            self.links.append(shown["href"])

    def handle_endtag(self, tag):
        self.structure.append(f"/{tag}")
        self._open[tag] = max(self._open[tag] - 1, 0)

    def handle_comment(self, data):
        self.structure.append("comment")

    def handle_data(self, data):
        in_heading = any(self._open[tag] for tag in HEADINGS)
        if in_heading:
            self.headings[-1] += data
        if self._open["pre"]:
            self._handle_code_block(data)
        elif self._open["code"]:
            self.text["inline code"] += data
            self.verbatim.append(data)
        else:
            place = (
                "headings" if in_heading else "tables" if self._open["table"] else "running text"
            )
            self.text[place] += data
            self.verbatim += MATH.findall(data)

    def _handle_code_block(self, code):
        self.text["code blocks"] += code
        if self._language in VERBATIM_LANGUAGES:
            self.verbatim.append(code)
        elif self._language in DATA_LANGUAGES and not code.isspace():
            self.structure.append(Fence(parsers.shape(DATA_LANGUAGES[self._language], code)))


class Fence:
    """A fence's tree. One that did not parse before may become anything."""

    def __init__(self, tree):
        self.tree = tree

    def __eq__(self, after):
        return isinstance(after, Fence) and self.tree in (None, after.tree)

    def __repr__(self):
        return "a fence that parses" if self.tree else "a fence that does not parse"
