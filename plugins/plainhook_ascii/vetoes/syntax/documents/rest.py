"""reStructuredText: running text changes, unless that could make or unmake markup.

docutils knows none of Sphinx's directives, so it cannot tell their prose from their code. These
rules take only the directives that are known to hold prose.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from plainhook import Replacement
from plainhook_ascii.vetoes.syntax.language import Purpose, Verdict, verdicts_from
from plainhook_ascii.vetoes.syntax.layout.titles import ADORNMENT
from plainhook_ascii.vetoes.syntax.rules import (
    CODE,
    CONTROL,
    LAYOUT,
    TEMPLATE,
    URL,
    Rule,
    either,
    prefix,
    regex,
)

_ADMONITIONS = r"attention|caution|danger|error|hint|important|note|tip|warning|seealso|todo"
_HOLDS_PROSE = (
    rf"{_ADMONITIONS}|admonition|topic|sidebar|rubric|container|only|figure|list-table|deprecated"
    r"|version(?:added|changed|removed)|function|class|method|attribute|data|module|exception|option"
)
_BULLETS = r"(?:[ \t]|[-*+\u2022\u2023\u2043] |(?:\d+|#)[.)] )*+"
_DIRECTIVE = rf"{_BULLETS}\.\. +(?:\w+:)?(?P<name>[\w-]+) ?::"
_FOOTNOTE = r"[ \t]*\.\. +\[[^\]]+\]"
_TABLE = either(
    r"^[ \t]*\+[-=+]+\+[ \t]*$(?:\n[ \t]*[+|].*)*",
    r"^[ \t]*=+(?: +=+)+[ \t]*$(?:\n.*)*?(?:\n[ \t]*=+(?: +=+)+[ \t]*$(?!\n[ \t]*\S)|\Z)",
)
_OPENS_A_BLOCK = (
    rf"^(?:{_BULLETS}(?::[^:\n]++:|\.\. [^:\n]++::|\.\. \[[^\]\n]++\]) )?{_BULLETS}"
    r"(?:\| ++|[-+*\u2022\u2023\u2043|](?!\S)|--?\w|/\w|--|\u2014|\.\.(?!\S)|__|>>>|:|$"
    r"|\(?(?:\d+|#|[A-Za-z]|[ivxlcdmIVXLCDM]+)[.)](?!\S))?"
)
_PROSE = Rule(
    "it would be markup",
    either(_OPENS_A_BLOCK, r"[*`|_\\]|::| : |@", CONTROL),
    (
        (_TABLE, LAYOUT),
        (r"``(?s:.+?)``|`[^`]++`|^[ \t]*>>>.*(?:\n[ \t]*\S.*)*", CODE),
        (r"\|[^|\s][^|\n]*+\||(?<!\S)(?:[^\s_]|_(?=\w))++_|^[ \t]*__ .*", "it is part of a name"),
        (r"^[ \t]*:[^:`\n]++:(?!\S)", "it is part of a field's name"),
        URL,
        TEMPLATE,
    ),
)
# Markup is recognized only beside a space or some punctuation, which these are before and after.
_NEUTRAL = "\u2010\u2011\u2012\u2013\u2014\u2018\u2019\u201c\u201d"


def judge(text: str, proposed: Sequence[Replacement], purpose: Purpose) -> list[Verdict]:
    """Allow the replacements in lines of prose that touch no markup and no linked title."""
    reasons = _PROSE.judge(text, 0, len(text), proposed)
    lines, end, is_prose, line = _lines(text), -1, False, ""
    for index, replacement in enumerate(proposed):
        while end < replacement.start:
            line, end, is_prose = next(lines)
        if not is_prose:
            reasons[index] = CODE
        elif _touches_markup(text, replacement) or not _has_words(line):
            reasons[index] = _PROSE.reason
        elif regex(rf"\n{ADORNMENT}[ \t]*$").match(text, end):
            reasons[index] = reasons[index] or _in_title(text, line, replacement, purpose)
    return verdicts_from(proposed, reasons)


def _lines(text: str) -> Iterator[tuple[str, int, bool]]:
    """Each line, where it ends, and whether it is prose."""
    end, literal_beyond, has_body, in_options = -1, None, False, False
    for line in text.split("\n"):
        end, indent = end + len(line) + 1, len(line) - len(line.lstrip(" \t"))
        if not line.strip(" \t"):
            in_options = False
        elif literal_beyond is not None and indent > literal_beyond:
            has_body = True
        elif (
            literal_beyond is not None
            and not has_body
            and not regex(r"\s*(?:\w|\.\. )").match(line)
        ):
            pass  # A literal block may be quoted with punctuation, and not indented.
        else:
            literal_beyond, has_body = None, False
            lead = len(prefix(_BULLETS, line))
            if directive := regex(_DIRECTIVE).match(line):
                in_options = not regex(_ADMONITIONS).fullmatch(directive["name"])
                if not regex(_HOLDS_PROSE).fullmatch(directive["name"]):
                    literal_beyond, has_body = lead, True
            elif line.startswith("..", lead) and not regex(_FOOTNOTE).match(line):
                if regex(r"\.\.(?!\S)").match(line, lead):
                    literal_beyond, has_body, in_options = lead, True, True
            elif line.rstrip().endswith("::") and not regex(ADORNMENT + "::").fullmatch(line):
                literal_beyond = indent
            yield line, end, not in_options
            continue
        yield line, end, False


def _touches_markup(text: str, replacement: Replacement) -> bool:
    start, end, _ = replacement
    beside = text[start - 1 : start] + text[end : end + 1]
    return text[start:end] not in _NEUTRAL and any(mark in beside for mark in "*`|_[]\\")


def _has_words(line: str) -> bool:
    """A line of marks alone may become a transition, a list item or a blank."""
    return bool(regex(r"[A-Za-z]{2}").search(line.rpartition(":: ")[2]))


def _in_title(text: str, title: str, replacement: Replacement, purpose: Purpose) -> str:
    """A title is a target by its own words. Its anchor holds their letters and digits."""
    if _folded(title) in _linked_names(text):
        return "a link uses the title"
    start, end, new = replacement
    joins_words = not new and (text[start - 1] + text[end : end + 1]).isalnum()
    changes_anchor = joins_words or regex(r"\w").search(new)
    return "the title's anchor would change" if changes_anchor and purpose.safe_only else ""


@lru_cache(maxsize=1)
def _linked_names(text: str) -> set[str]:
    """What may be a link's target: in backticks, perhaps in angle brackets or after a colon."""
    quoted = regex(r"`([^`]++)`").findall(text) + regex(r"<([^<>]+?)_?>`").findall(text)
    return {_folded(name) for each in quoted for name in (each, each.partition(":")[2])}


def _folded(name: str) -> str:
    return " ".join(name.casefold().split())
