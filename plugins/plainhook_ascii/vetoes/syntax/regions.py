"""Cuts a file into stretches and gives each its rule."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate
from typing import TypeAlias

import attrs

from plainhook_ascii.vetoes.syntax import comments, rules, strings
from plainhook_ascii.vetoes.syntax.language import Embedded, Kind, Language, Piece
from plainhook_ascii.vetoes.syntax.rules import Rule, either, regex
from plainhook_ascii.vetoes.syntax.string_usage import DATA, Role, Site, in_code, in_python

Stretch: TypeAlias = tuple[int, int, Rule | Embedded]
Rewritten: TypeAlias = Callable[[int, int], str]
"""Gives a span of the text as it would be with no veto."""

_STRINGS = ("string", "heredoc", "bare")
_BEFORE, _AFTER, _FRAME = 160, 80, 64  # How much of the outline tells a string's role.
_FRAMES = 4
_CODE = (in_code, in_python)  # In a config file, two values that are alike never become keys.
_TWIN = rules.data("the same string is a key or is compared in this file")
_MERGED = rules.data("the string would become the same as another in this file")


@attrs.define
class _String:
    opener: str
    closer: str
    start: int
    """With `end`, where its content is in the text."""
    end: int
    first: int
    """With `last`, where it is in the outline, counted in parts."""
    last: int = 0
    in_pattern: bool = False
    parts: list[tuple[int, int]] = attrs.field(factory=list)
    """Its content, less the holes."""


class Survey:
    """One pass over a file's pieces, with a stack of its own so that depth costs nothing.

    Unless `thorough`, it leaves out strings that are all ASCII.
    """

    def __init__(self, text: str, language: Language, thorough: bool) -> None:
        self._text, self._language, self._thorough = text, language, thorough
        self._outline: list[str] = []
        self._strings: list[_String] = []
        self._plain: set[str] = set()
        """The strings that were left out."""
        self._comments: list[tuple[int, int, str]] = []
        self._others: list[Stretch] = []
        self._certain_until = len(text)
        self.broken = False
        """Whether the parser found an error."""
        self._walk(list(language.lex(text)))

    def stretches(self, rewritten: Rewritten, expected: Sequence[int]) -> Iterator[Stretch]:
        """The stretches, in no order. They do not overlap, and what lies between them is code.

        A string that holds one of the sorted `expected` is judged as the copy of a message.
        """
        yield from self._others
        preamble = self._language.preamble
        for start, end, opener in self._comments:
            if preamble and regex(preamble).match(self._text, end):
                yield start, end, rules.untouched("the comment is compiled")
            else:
                certain = start < self._certain_until
                yield start, end, comments.rule_for(self._language, opener, certain)
        yield from self._string_stretches(rewritten, expected)

    def string_spans(self) -> list[tuple[int, int]]:
        return sorted(part for string in self._strings for part in string.parts)

    def _walk(self, pieces: list[Piece]) -> None:
        text, outline, size = self._text, self._outline, len(self._text)
        # Each open piece: its end, what it is, and whether it is inside a pattern.
        stack: list[tuple[int, Kind | _String, bool]] = [(size + 1, "hole", False)]
        position = 0
        pieces.append((size, size, "hole"))
        for index, (start, end, kind) in enumerate(pieces):
            while stack[-1][0] <= start:
                stop, owner, _ = stack.pop()
                self._take(owner, position, stop)
                position = max(position, stop)
                if isinstance(owner, _String):
                    outline.append('"')
                    owner.last = len(outline)
                elif owner == "hole" and isinstance(stack[-1][1], _String):
                    outline.append(")")
            _, outer, in_pattern = stack[-1]
            self.broken |= kind == "error"
            if start < position or start == end or isinstance(outer, Rule):
                continue
            if outer == "hole":
                outline.append(text[position:start])
            else:
                self._take(outer, position, start)
            position = start
            if kind == "comment":
                self._add_comment(start, end)
                position = end
            elif kind in _STRINGS:
                is_leaf = pieces[index + 1][0] >= end
                if is_leaf and not self._thorough and (literal := text[start:end]).isascii():
                    self._plain.add(word := literal.strip("\"'"))
                    outline.append(f'"{word}"' if _is_name(word) else '""')
                    position = end
                else:
                    stack.append((end, self._add_string(start, end, kind, in_pattern), in_pattern))
            else:
                if kind == "hole" and isinstance(outer, _String):
                    outline.append("(")
                stack.append((end, kind, in_pattern or kind == "pattern"))
        outline.append(text[position : position + _AFTER])

    def _take(self, owner: Kind | _String, start: int, end: int) -> None:
        """Give text to the innermost piece that holds it."""
        if isinstance(owner, _String):
            start, end = max(start, owner.start), min(end, owner.end)
            if start < end:
                owner.parts.append((start, end))
                if end - start == owner.end - owner.start and _is_name(self._text[start:end]):
                    self._outline.append(self._text[start:end])
        elif isinstance(owner, str):
            code = self._text[start:end]
            self._outline.append(code)
            # From a delimiter that the parser could not place, it may have strings inside out.
            if owner == "error" and regex(r"""["'`]|<<""").search(code):
                self._certain_until = min(self._certain_until, start)
        elif start < end:
            self._others.append((start, end, owner))
            self._outline.append("_")

    def _add_comment(self, start: int, end: int) -> None:
        """Join line comments that follow each other, since a doctest spans several."""
        opener = comments.opener_at(self._text, start)
        if self._comments and comments.is_line(opener):
            first, last, previous = self._comments[-1]
            between = regex(r"(?:\r?\n)?[ \t]*").fullmatch(self._text, last, start)
            if previous == opener and between:
                self._comments[-1] = first, end, opener
                return
        self._comments.append((start, end, opener))

    def _add_string(self, start: int, end: int, kind: Kind, in_pattern: bool) -> _String:
        if kind == "string":
            opener, closer = strings.delimiters(self._text, start, end)
            start, end = start + len(opener), end - len(closer)
        else:
            opener, closer = "<<" if kind == "heredoc" else "", ""
        string = _String(opener, closer, start, end, len(self._outline), in_pattern=in_pattern)
        self._outline.append('"')
        self._strings.append(string)
        return string

    def _string_stretches(self, rewritten: Rewritten, expected: Sequence[int]) -> Iterator[Stretch]:
        text, language = self._text, self._language
        judged: list[tuple[_String, str, Role, Site]] = []
        for string, site in self._sites():
            content = "{}".join([text[start:end] for start, end in string.parts])
            if string.parts and string.parts[0][0] > string.start:
                content = "{}" + content
            if string.parts and string.parts[-1][1] < string.end:
                content += "{}"
            judged.append(
                (string, content, DATA if string.in_pattern else language.role(site), site)
            )
        data = {content for _, content, role, _ in judged if role.use == "data"}
        items = [(string, site) for string, _, role, site in judged if role.use == "text"]
        merged = self._merging(items, rewritten) if language.role in _CODE else set()
        has_heredoc = any(string.opener == "<<" for string in self._strings)
        heredoc_ends = strings.heredoc_ends(text) if has_heredoc else ""

        for string, content, role, site in judged:
            if self.broken and not string.opener:
                continue  # A bare value cannot be told from the code that needs mending.
            if role.use in ("printed", "doc") and string.start > self._certain_until:
                role = role._replace(use="text")
            is_twin = role.use == "text" and content in data
            rule = _TWIN if is_twin else strings.rule_for(content, role, site)
            rule = _MERGED if role.use == "text" and string.start in merged else rule
            is_expected = bisect_left(expected, string.start) < bisect_left(expected, string.end)
            if is_expected and role.use not in ("doc", "command"):
                rule = strings.rule_for_copy(content)
            tokens = either(role.tokens, heredoc_ends) if string.opener == "<<" else role.tokens
            for part in string.parts:
                for start, end, own in strings.stretches(text, *part, rule):
                    yield (
                        start,
                        end,
                        strings.enclosed(own, language, string.opener, string.closer, tokens),
                    )

    def _merging(self, items: list[tuple[_String, Site]], rewritten: Rewritten) -> set[int]:
        """Where the strings start that differ from another only until they are rewritten."""
        spellings = defaultdict(set)
        results = [rewritten(item.start, item.end) for item, _ in items]
        for (item, _), result in zip(items, results, strict=True):
            spellings[result].add(self._text[item.start : item.end])
        return {
            item.start
            for (item, site), result in zip(items, results, strict=True)
            # Outside a set, an ASCII twin is more likely this very message, converted earlier.
            if len(spellings[result]) > 1 or (result in self._plain and _is_member(site))
        }

    def _sites(self) -> Iterator[tuple[_String, Site]]:
        if not self._strings:
            return
        outline = "".join(self._outline)
        offsets = [0, *accumulate(map(len, self._outline))]
        brackets, opened, position = regex(r"[()\[\]{}]").finditer, [], 0
        for string in self._strings:
            start, end = offsets[string.first], offsets[string.last]
            for bracket in brackets(outline, position, start):
                if bracket[0] in "([{":
                    opened.append(bracket.end())
                elif opened:
                    opened.pop()
            position = start
            frames = [outline[max(0, at - _FRAME) : at] for at in opened[: -_FRAMES - 1 : -1]]
            before, after = outline[max(0, start - _BEFORE) : start], outline[end : end + _AFTER]
            yield string, Site(before, after, frames, string.opener)


def _is_member(site: Site) -> bool:
    in_braces = bool(site.frames) and site.frames[0].endswith("{")
    return in_braces and site.before.rstrip().endswith(("{", ","))


def _is_name(word: str) -> bool:
    return len(word) <= _FRAME // 2 and word.replace("-", "_").isidentifier()
