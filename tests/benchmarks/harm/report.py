"""The tables of a run, and the targets that it missed."""

from benchmarks.harm import places, replay, structure
from benchmarks.harm.tally import ORIGINAL

MIN_SHARE_CONVERTED = 0.96
PROJECT_ROWS = {
    "files changed": "Files changed",
    "files broken": "Files whose tree changed",
    "projects failing": "Projects with new failures",
    "new failures": "Tests that newly fail",
}
DOCUMENT_ROWS = {
    "documents changed": "Documents changed",
    "structure changed": "Structure changed",
    "verbatim changed": "Inline code, math or a diagram changed",
    "inner links broken": "Links broken within a document",
    "outer links broken": "Links broken between documents",
}
DOCUMENT_HARM = ("structure changed", "verbatim changed", "inner links broken")
MUST_BE_ZERO = {
    "fix": ("files broken", "new failures", *DOCUMENT_HARM, "outer links broken"),
    "fix --unsafe-fixes": ("files broken", *DOCUMENT_HARM),
    "agent's writes": ("files broken", *DOCUMENT_HARM),
    replay.AGENT: tuple(f"{task} failed" for task in replay.TASKS),
}


def missed_targets(tally, tools):
    counts = tally.counts
    for tool, measures in MUST_BE_ZERO.items():
        yield from (f"{tool}: {counts[tool, m]} {m}" for m in measures if counts[tool, m])
    for tool in MUST_BE_ZERO:
        if tool in tools and counts[ORIGINAL, places.ALL_MARKS]:
            share = _converted(counts, tool, places.ALL_MARKS)
            if share < MIN_SHARE_CONVERTED:
                yield f"{tool}: only {share:.1%} of the marks in running text converted"


def tables(tally, by_project, tools):
    """Markdown. `by_project` pairs each project with its own tally."""
    counts = tally.counts

    def totals(title, rows):
        cells = ([row, *(f"{counts[tool, key]:,}" for tool in tools)] for key, row in rows.items())
        return _table([title, *tools], cells)

    def shares(title, keys):
        cells = (
            [
                key,
                f"{counts[ORIGINAL, key]:,}",
                *(f"{_converted(counts, t, key):.1%}" for t in tools),
            ]
            for key in keys
            if counts[ORIGINAL, key]
        )
        return _table([title, "characters", *tools], cells)

    def original(key):
        return f"{counts[ORIGINAL, key]:,}"

    if by_project:
        yield totals(f"{original('projects')} projects, {original('tests')} tests", PROJECT_ROWS)
        header = ["New failures (files changed)", "language", "tests", *tools]
        yield _table(header, (_project_row(*pair, tools) for pair in by_project))
        yield shares("Converted in projects", places.SOURCE_PLACES)
    if counts[ORIGINAL, "documents"]:
        kinds = ", ".join(f"{original(suffix)} {suffix}" for suffix in sorted(structure.SUFFIXES))
        yield f"{kinds}; {original('model-written')} model-written; {original('links')} links."
        yield totals(f"{original('documents')} documents", DOCUMENT_ROWS)
        yield shares("Converted in model-written Markdown", places.MARKDOWN_PLACES)
        yield shares("Converted in its running text", [*places.MARKS, places.ALL_MARKS])
    if counts[replay.AGENT, "moves"]:
        rows = (
            [task, *(f"{counts[replay.AGENT, key]:,}" for key in (task, f"{task} failed"))]
            for task in replay.TASKS
        )
        yield _table(["From a read", "made", "wrong or refused"], rows)


def _project_row(project, tally, tools):
    counts = tally.counts
    cells = (
        f"{counts[tool, 'new failures']:,} ({counts[tool, 'files changed']})" for tool in tools
    )
    title = f"{project.folder.name} {project.version}"
    return [title, project.language, f"{counts[ORIGINAL, 'tests']:,}", *cells]


def _converted(counts, tool, place):
    return 1 - counts[tool, place] / counts[ORIGINAL, place]


def _table(header, rows):
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
