"""Harm to documents: a changed structure, changed code or math, links that lose their heading."""

import posixpath
from pathlib import Path
from urllib.parse import unquote

from benchmarks.harm import places, structure
from benchmarks.harm.corpus import rewritable, texts
from benchmarks.harm.tally import ORIGINAL, Tally
from benchmarks.harm.tools import changes


def measure(collection, tools):
    tally, folder = Tally(), collection.folder
    everything = texts(folder)
    # A document with nothing to rewrite cannot be harmed, and would only flatter every tool.
    judged = {
        name: text
        for name, text in everything.items()
        if name.suffix in structure.SUFFIXES and rewritable(text)
    }
    parsed, links = structure.parse(judged, folder), list(_links_to_headings(everything))
    tally.count(ORIGINAL, "documents", len(judged))
    tally.count(ORIGINAL, "model-written", len(judged) * collection.model_written)
    tally.count(ORIGINAL, "links", len(links))
    for name in judged:
        tally.count(ORIGINAL, name.suffix)
    shares = [
        name
        for name in judged
        if collection.model_written and places.is_english_markdown(name, judged[name])
    ]
    for name in shares:
        places.count_in_markdown(tally, ORIGINAL, judged[name])
    for label, tool in tools.items():
        changed = {n: t for n, t in changes(tool, folder, everything).items() if n in judged}
        tally.count(label, "documents changed", len(changed))
        for name, after in structure.parse(changed, folder).items():
            for what in ("structure", "verbatim"):
                old, new = getattr(parsed[name], what), getattr(after, what)
                if difference := structure.first_difference(old, new):
                    tally.fail(label, f"{what} changed", f"{folder.name}/{name}: {difference}")
        for source, target, anchor, index in links:
            if target in changed and _heading_index(changed[target], anchor) != index:
                what = "inner links broken" if source == target else "outer links broken"
                tally.fail(label, what, f"{folder.name}/{source}: {target}#{anchor!a}")
        for name in shares:
            places.count_in_markdown(tally, label, changed.get(name, judged[name]))
    return tally


def _links_to_headings(files):
    """Each link that leads to a heading of a Markdown file: from, to, anchor, heading's number."""
    markdown = {name: text for name, text in files.items() if name.suffix == ".md"}
    for source, text in markdown.items():
        for link in structure.page(text).links:
            path, _, anchor = unquote(link).partition("#")
            target = Path(posixpath.normpath(source.parent / path)) if path else source
            if anchor and target in markdown:
                index = _heading_index(markdown[target], anchor)
                if index is not None:
                    yield source, target, anchor, index


def _heading_index(text, anchor):
    anchors = structure.page(text).anchors
    return anchors.index(anchor) if anchor in anchors else None
