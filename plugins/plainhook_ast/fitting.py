"""Fits each replacement into its place, so that the code around it means what it did.

A replacement is tried as it is, then with brackets, or with an empty statement if it deletes.
"""

import re
from itertools import chain, count

import attrs

from plainhook_ast import marks
from plainhook_ast.parsed import ParsedText

_MAX_PARSES = 200  # For one file.
_DATA_LANGUAGES = ("css", "html", "json", "yaml")
_WITHOUT_BRACES = ("python", "ruby", "lua", "elixir", "haskell", "nix", "bash")
_EMPTY_STATEMENTS = {"python": "pass", "bash": ":"}
_SEPARATORS = {marks.NODE: ";", marks.RUN: ";,"}
_REGROUPS = "it would change how the code round it is grouped"


@attrs.define
class _Candidate:
    """One match, and the form of its replacement that is being tried."""

    old_start: int
    old_end: int
    marked: str
    wrappers: list[str]
    """The forms left to try, such as `(%)`. The first is in use."""
    bracketed: set[int] = attrs.field(factory=set)
    """The numbers of the marked parts that are in parentheses."""
    first_fault: str = ""
    fault: str = ""
    """Set once nothing is left to try."""

    def render(self) -> tuple[str, list[tuple[int, int, int, str]]]:
        """The current text, and each marked part's number, start, end and mark."""
        before, _, after = self.wrappers[0].partition("%")
        text, parts, opened, numbers = before, [], [], count()
        for piece in re.split(f"({marks.ANY.pattern})", self.marked):
            if piece in (marks.NODE, marks.RUN):
                opened.append((number := next(numbers), len(text), piece))
                text += "(" if number in self.bracketed else ""
            elif piece == marks.END:
                number, start, mark = opened.pop()
                text += ")" if number in self.bracketed else ""
                parts.append((number, start, len(text), mark))
            else:
                text += piece
        return text + after, parts

    def try_another(self, loose: set[int], fault: str) -> None:
        """Bracket the `loose` parts, or else take the next wrapper, or else give up."""
        self.first_fault = self.first_fault or fault
        if loose - self.bracketed:
            self.bracketed |= loose
        elif len(self.wrappers) > 1:
            del self.wrappers[0]
        else:
            self.fault = self.first_fault


class Fitting:
    """Fits one file's replacements. The file is `gaps` with `olds` between, to become `news`."""

    def __init__(self, language: str, gaps: list[str], olds: list[str], news: list[str]) -> None:
        self._language, self._gaps, self._olds = language, gaps, olds
        pairs = zip(gaps, olds, strict=False)
        self._before = ParsedText("".join(chain(*pairs, gaps[-1:])), language)
        self._sites, end = [], 0
        for gap, old, new in zip(gaps, olds, news, strict=False):
            start, end = end + len(gap), end + len(gap) + len(old)
            wrappers = self._wrappers_for(start, deletes=not new.strip())
            self._sites.append(_Candidate(start, end, new, wrappers))
        self._made: set[int] = set()
        self._parses = 0

    def verdicts(self) -> list[tuple[str, str]]:
        """For each match, its new text and a fault. With a fault, the match must be skipped."""
        self._fit_group(set(range(len(self._sites))))
        return [(site.render()[0], site.fault) for site in self._sites]

    def _fit_group(self, group: set[int]) -> None:
        """Fit these sites. A syntax error does not name its site, so a failing group is halved."""
        while group := {index for index in group if not self._sites[index].fault}:
            if self._parses > _MAX_PARSES:
                for index in group:
                    self._sites[index].fault = "too many others in this file would not parse"
                return
            after, starts = self._parsed(self._made | group)
            if not (fault := after.new_error(self._before)):
                if not self._fix_misfits(after, starts, group):
                    self._made |= group
                    return
            elif len(group) > 1:
                ordered = sorted(group)
                self._fit_group(set(ordered[: len(group) // 2]))
                group = set(ordered[len(group) // 2 :])
            else:
                error = f"the file would no longer parse: {fault}"
                site = self._sites[min(group)]
                is_first_try = site.wrappers[0] == "%" and "(%)" in site.wrappers
                parts = {part[0] for part in site.render()[1] if part[3] == marks.NODE}
                if site.bracketed >= parts and is_first_try:
                    site.bracketed, parts = set(), set()
                site.try_another(parts if is_first_try else set(), error)

    def _fix_misfits(self, after: ParsedText, starts: list[int], group: set[int]) -> bool:
        """Give each replacement that parses wrongly its next form. True if there was any."""
        found = False
        for index in sorted(group) if self._language not in _DATA_LANGUAGES else ():
            site, start = self._sites[index], starts[index]
            text, parts = site.render()
            loose_sizes = {
                number: last - first
                for number, first, last, mark in parts
                if not after.is_whole(start + first, start + last, _SEPARATORS[mark])
            }
            if site.marked.strip():
                fits = self._stands_in(after, start, text, site)
            elif text.strip():  # Where a value belongs, `{}` would be one.
                fits = after.is_statement(start)
            else:
                fits = self._spares_neighbour(after, start, index, group)
            if loose_sizes or not fits:
                # Of parts that are misplaced together, bracketing the smallest may fix all.
                untried = sorted(loose_sizes.keys() - site.bracketed, key=loose_sizes.__getitem__)
                site.try_another(set() if self._language == "bash" else set(untried[:1]), _REGROUPS)
                found = True
        return found

    def _spares_neighbour(self, after: ParsedText, start: int, index: int, group: set[int]) -> bool:
        """Whether a deletion leaves the next statement alone: not `a();` in `if (x) a(); b();`."""
        gone = (i for i in self._made | group if not self._sites[i].render()[0].strip())
        deleted = set(gone) if not self._gaps[index + 1].strip() else ()
        while index + 1 in deleted and not self._gaps[index + 1].strip():
            index += 1
        return self._is_no_deeper(after, start, self._sites[index].old_end)

    def _stands_in(self, after: ParsedText, start: int, text: str, site: _Candidate) -> bool:
        """Whether a replacement parses as a unit: `a + b` for `x` in `x * 2` does not."""
        if text.startswith(";"):
            start, text = start + 1, text[1:]
        is_object = text.startswith("{") and site.wrappers[0] != "{ % }"
        became_block = is_object and after.is_block(start)
        if became_block and self._before.is_expression(site.old_start, site.old_end):
            return False
        is_whole = after.is_whole(start, start + len(text), ";,")
        return is_whole and self._is_no_deeper(after, start, site.old_start)

    def _is_no_deeper(self, after: ParsedText, new_offset: int, old_offset: int) -> bool:
        earlier = iter(self._before.enclosing_kinds(old_offset))
        return all(kind in earlier for kind in after.enclosing_kinds(new_offset))

    def _wrappers_for(self, start: int, *, deletes: bool) -> list[str]:
        """The forms to try for a replacement, in order. `%` stands for its text."""
        language = self._language
        if language in _DATA_LANGUAGES:
            return ["%"]
        has_braces = language not in _WITHOUT_BRACES
        if deletes:
            empty = "{}" if has_braces else _EMPTY_STATEMENTS.get(language)
            return ["%", f"{empty}%"] if empty else ["%"]
        wrappers = ["%"] if language == "bash" else ["%", "(%)"]
        if has_braces and self._before.is_bare_body(start):
            return [*wrappers, "{ % }"]
        # Where semicolons are optional, a line may run on from its neighbour.
        may_run_on = has_braces and self._before.is_statement(start)
        return [*wrappers, ";%", "%;", ";(%)"] if may_run_on else wrappers

    def _parsed(self, made: set[int]) -> tuple[ParsedText, list[int]]:
        """The text with some of the replacements, and where each site starts in it."""
        self._parses += 1
        pieces: list[str] = []
        starts, length = [], 0
        for index, (gap, old) in enumerate(zip(self._gaps, self._olds, strict=False)):
            pieces += gap, self._sites[index].render()[0] if index in made else old
            starts.append(length + len(gap))
            length += len(gap) + len(pieces[-1])
        return ParsedText("".join(pieces) + self._gaps[-1], self._language), starts
