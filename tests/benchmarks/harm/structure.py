"""The structure of each kind of document, by its own parser: a list of all but the wording."""

import json
import subprocess
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path

import attrs
from docutils import nodes
from docutils.core import publish_doctree

from benchmarks.harm.markdown import Page

REST_SETTINGS = {
    "report_level": 5,
    "halt_level": 5,
    "file_insertion_enabled": False,
    "syntax_highlight": "none",
}

page = lru_cache(maxsize=4096)(Page)


@attrs.frozen
class Document:
    structure: list
    verbatim: list = attrs.field(factory=list)
    """Inline code, math and diagrams, whose every character counts."""


def markdown(text):
    return Document(page(text).structure, page(text).verbatim)


def notebook(text):
    try:
        cells = json.loads(text.removeprefix("\ufeff"))["cells"]
    except ValueError:
        return Document(["not JSON"])
    structure, verbatim = [], []
    for cell in cells:
        structure.append(cell["cell_type"])
        if cell["cell_type"] == "markdown":
            inner = markdown("".join(cell["source"]))
            structure += inner.structure
            verbatim += inner.verbatim
    return Document(structure, verbatim)


def rest(text):
    tree = publish_doctree(text.removeprefix("\ufeff"), settings_overrides=REST_SETTINGS)
    elements = list(tree.findall(nodes.Element))
    structure = [
        (node.tagname, node.parent and node.parent.tagname, node.get("refuri"), node.get("level"))
        for node in (*elements, *tree.transform_messages)
    ]
    literal = nodes.literal | nodes.math | nodes.math_block
    return Document(structure, [node.astext() for node in elements if isinstance(node, literal)])


def mdx(texts, folder):
    """All in one run of Node.js, which finds its packages from `folder`."""
    script = Path(__file__).with_name("mdx.mjs").read_text()
    command = ["node", "--input-type=module", "--eval", script]
    done = subprocess.run(
        command, cwd=folder, input=json.dumps(texts).encode(), capture_output=True
    )
    if done.returncode:
        packages = "@mdx-js/mdx, remark-gfm and remark-frontmatter"
        raise RuntimeError(f"MDX needs {packages} in or above {folder}: {done.stderr.decode()}")
    return [Document(found or ["not MDX"]) for found in json.loads(done.stdout)]


PARSERS = {".md": markdown, ".ipynb": notebook, ".rst": rest}
SUFFIXES = {*PARSERS, ".mdx"}


def parse(files, folder):
    """A `Document` for each name in a mapping of names to texts."""
    parsed = {n: PARSERS[n.suffix](text) for n, text in files.items() if n.suffix in PARSERS}
    if names := [name for name in files if name.suffix == ".mdx"]:
        parsed |= zip(names, mdx([files[name] for name in names], folder), strict=True)
    return parsed


def first_difference(before, after):
    for old, new in zip_longest(before, after):
        if old != new:
            return f"{old!a:.200} became {new!a:.200}"
    return None
