"""Restores copies of the lines that a rewritten read shows as broken.

A model that was shown `"Press "Go" once"` takes it for working code, and copies it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from plainhook import Refused, Replacement, apply_replacements
from plainhook_ascii.alignment import align
from plainhook_ascii.matching import flatten
from plainhook_ascii.restore import lenses
from plainhook_ascii.restore.carry import Carrier
from plainhook_ascii.restore.view import Lens, View
from plainhook_ascii.syntax import objections, parses

_STRING = re.compile(
    r"""(?<![\w"'])[A-Za-z]{0,2}("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')(?![\w"'])"""
)
# Quotes added between a restored pair may well parse, as two strings.
_SPLIT_PAIR = re.compile(r'\u201c[^\u201d"]*\w"[^"]*"\w[^\u201c"]*\u201d')
_LINE = re.compile(r"(?m)^.{1,500}$")  # Longer ones are data, which nobody copies by hand.
_QUOTE = re.compile("[\"']")
_TOKEN = re.compile(r"\w+|[^\w\s]+")
_MOST_LINES = 1000
_MOST_TRIED = 3
_MOST_USES = 50  # A token in more sources than this does not tell them apart.
_PARSE_BUDGET = 1_000_000  # Characters parsed in search of the line that breaks a file.


def restore_copies(carrier: Carrier, real: str, sent: str, whole: Callable[[str], str]) -> str:
    """Mend the lines of `sent` that copy such a line of the file, whose text is `real`.

    `whole` gives the file that a new text would leave.
    """
    context, path = carrier.context, carrier.path
    if len(real) > _PARSE_BUDGET:
        return sent
    if not (lenses.reads_are_rewritten(context) and lenses.spells(context, real)):
        return sent
    old = dict.fromkeys(line.strip() for line in _LINE.findall(real))
    if not (lines := _new_lines(sent, old)):
        return sent

    def works(found: list[Replacement]) -> bool:
        return parses(path, whole(apply_replacements(sent, found)))

    lens = lenses.shown(context)
    strings = _Sources(_fragile_strings(carrier, real), lens)
    found = [quote for line in lines for quote in _at(line, _quotes(strings, line[0]))]
    if not works(found) and parses(path, real):
        # Quotes are not all that breaks a parse: so do a backslash, or a star before a slash.
        sources = _Sources((line for line in old if not line.isascii()), lens)
        each = [_at(line, own) for line in lines for _, own in islice(sources.of(line[0]), 1)]
        trials = [
            [],
            *each[: _PARSE_BUDGET // (len(real) + 50_000)],
            [r for own in each for r in own],
        ]
        found = next(filter(works, trials), found)
    mended = apply_replacements(sent, found)
    if strings:
        _refuse_a_broken_copy(path, real, whole(mended), strings, old)
    carrier.note(sent, found)
    return mended


def _new_lines(text: str, old: dict[str, None]) -> list[re.Match[str]]:
    return list(islice((m for m in _LINE.finditer(text) if m[0].strip() not in old), _MOST_LINES))


def _at(line: re.Match[str], replacements: list[Replacement]) -> list[Replacement]:
    return [Replacement(line.start() + a, line.start() + b, text) for a, b, text in replacements]


class _Sources:
    """Pieces of a file that may have been copied, found by the tokens that they are shown with."""

    def __init__(self, texts: Iterable[str], lens: Lens) -> None:
        self._by_token: defaultdict[str, list[View]] = defaultdict(list)
        for text in islice(dict.fromkeys(texts), 10 * _MOST_LINES):
            view = View(text, lens)
            for token in set(_TOKEN.findall(view.text)):
                self._by_token[token].append(view)

    def __bool__(self) -> bool:
        return bool(self._by_token)

    def of(self, line: str) -> Iterator[tuple[View, list[Replacement]]]:
        """Those that a line repeats for the most part, each with what would restore the line."""
        shared: Counter[View] = Counter()
        for token in _TOKEN.findall(line):
            shared.update(self._by_token.get(token, [])[:_MOST_USES])
        for source, _ in shared.most_common(_MOST_TRIED):
            alignment = align(source.text, line, range(len(source.text)))
            if sum(run.size for run in alignment.runs) * 2 > len(source.text):
                runs = ((alignment.find(a, b), text) for a, b, text in source.pieces() if a < b)
                yield source, sorted(Replacement(r.new, r.new + r.size, t) for r, t in runs if r)


def _fragile_strings(carrier: Carrier, text: str) -> list[str]:
    """The strings of a file that hold a character which is shown as their own delimiter."""
    values = carrier.context.substitutions
    if not (quotes := "".join(c for c in set(text) if _QUOTE.search(values.get(c, "")))):
        return []
    search = re.compile(f"[{quotes}]").finditer
    found = {
        Replacement(*quote.span(), values[quote[0]]): string[1]
        for line in _LINE.finditer(text)
        if any(search(line[0]))
        for string in _STRING.finditer(text, *line.span())
        for quote in search(text, *string.span(1))
        if string[1][0] in values[quote[0]]
    }
    # In prose and comments quotes delimit nothing, and there `syntax` has no objection.
    reasons = objections(carrier.path, text, list(found)) if found else []
    return [string for string, reason in zip(found.values(), reasons, strict=True) if reason]


def _quotes(strings: _Sources, line: str) -> list[Replacement]:
    """The quotes to put back in a line. This needs no parser, so it serves every kind of file."""
    found: list[Replacement] = []
    for source, pieces in strings.of(line):
        # One character for another, so that places in the line hold.
        quotes = [r for r in pieces if len(r.text) == 1 and line[r.start : r.end] in ("'", '"')]
        if quotes and (source.text in line or _has_stray_quote(line)):
            trial = apply_replacements(line, quotes)
            spans = (string.span(1) for string in _STRING.finditer(trial))
            if any(start < quotes[0].start and quotes[-1].end < end for start, end in spans):
                line, found = trial, found + quotes
    return sorted(found)


def _has_stray_quote(line: str) -> bool:
    """Whether a quote delimits no string, as far as one line can tell."""
    return bool(_QUOTE.search(_STRING.sub("", line)))


def _refuse_a_broken_copy(
    path: Path, before: str, after: str, strings: _Sources, old: dict[str, None]
) -> None:
    lines = [line[0] for line in _new_lines(after, old)]
    suspects = list(filter(_SPLIT_PAIR.search, lines))
    if not suspects and not parses(path, after) and parses(path, before):
        suspects = list(filter(_has_stray_quote, lines))
    for line in suspects:
        for source, _ in strings.of(flatten(line)):
            raise Refused(
                f"This would break a string in {path.name}, which was shown to you with its curly "
                f"quotes made straight. Use curly or escaped quotes inside it:\n{source.real}"
            )
