"""Works out the rewrite of one file: which matches change, and which are skipped and why."""

from collections import Counter
from collections.abc import Iterable, Iterator

import attrs

from plainhook.files import MAX_FILE_BYTES
from plainhook_ast import marks
from plainhook_ast.edits import MatchEdit, commented_out, edited
from plainhook_ast.engine import Match, Outline, Span
from plainhook_ast.errors import AstError
from plainhook_ast.template import Template
from plainhook_ast.worktree import SourceFile

_MAX_NESTING = 50
_NOTHING = Outline(False, [], [], [])


@attrs.define(eq=False)
class Site:
    """A match to rewrite, with the matches inside it."""

    match: Match
    template: Template
    inner: list["Site"] = attrs.field(factory=list)
    count: int = 1
    """How many replacements its new text holds."""

    @property
    def span(self) -> Span:
        """The match's start and end."""
        return self.match.start, self.match.end


@attrs.define
class FileRewrite:
    """One file's rewrite: `add` matches, then pass `proposals` to fitting and `take_verdicts`."""

    source: SourceFile
    sites: list[Site] = attrs.field(factory=list)
    """The outermost, in order."""
    edits: list[MatchEdit] = attrs.field(factory=list)
    skipped: dict[int, str] = attrs.field(factory=dict)
    """The reason against each match that stays, by its start."""
    warnings: list[str] = attrs.field(factory=list)

    @property
    def after(self) -> bytes:
        """The file's bytes with the accepted edits."""
        return edited(self.source, self.edits)

    @property
    def replacements(self) -> int:
        """How many matches are rewritten, nested ones included."""
        return sum(site.count for site in self.sites)

    def add(self, found: Iterable[Site]) -> None:
        """Nest matches, as `f(x)` in `f(f(x))`. Skip those whose rewrite would lose code."""
        around: list[Site] = []
        for site in sorted(found, key=lambda each: each.match.position()):
            if lost := site.template.unmentioned_code(self.source, site.match):
                reason = f"it holds code that the pattern does not mention: {lost:.100}"
                self.skipped[site.match.start] = reason
                continue
            while around and around[-1].match.end <= site.match.start:
                around.pop()
            if len(around) > _MAX_NESTING:
                self.skipped[site.match.start] = f"it is nested over {_MAX_NESTING} deep"
            elif not around or self._goes_inside(site, around[-1]):
                (around[-1].inner if around else self.sites).append(site)
                around.append(site)

    def proposals(self, outline: Outline = _NOTHING) -> list[tuple[Span, str]]:
        """Each site's span and marked new text. Sites that would not change are dropped."""
        changing, size = {}, len(self.source.data)
        for site in self.sites:
            new = self._filled(site, outline)
            if marks.unmarked(new) != self.source.text(*site.span):
                changing[site] = new
                size += len(new) - (site.match.end - site.match.start)
        self.sites = list(changing)
        self._check_size(size)
        return [(site.span, new) for site, new in changing.items()]

    def take_verdicts(self, verdicts: list[tuple[str, str]]) -> bool:
        """Accept or skip each site. False if a skipped one has inner matches left to fit."""
        judged, self.sites, self.edits = self.sites, [], []
        for site, (text, fault) in zip(judged, verdicts, strict=True):
            if fault:
                self.skipped[site.match.start] = fault
                self.sites += site.inner
            else:
                self.sites.append(site)
                self.edits.append(MatchEdit(site.match, text))
        self._check_size(len(self.after))
        return len(self.edits) == len(self.sites)

    def warn(self, before: Outline, after: Outline) -> None:
        """Add warnings for old syntax errors, changed strings and code that is commented out."""
        name = self.source.name
        if before.has_errors:
            self.warnings.append(f"{name} already has syntax errors, so check its diff")
        if Counter(after.contents) - Counter(before.contents):
            self.warnings.append(f"{name}: the contents of a multi-line string change")
        self.warnings += commented_out(self.source, self.edits, before.comments, after.comments)

    def _goes_inside(self, site: Site, outer: Site) -> bool:
        """Whether `site` lies in a capture of `outer`. Raises if two operations clash there."""
        start, end = site.span
        is_captured = any(a <= start and end <= b for a, b in outer.match.captures.values())
        if is_captured and site.span != outer.span:
            return True
        if site.template == outer.template:
            return False  # The outer replacement writes this part itself.
        texts = {marks.unmarked(self._filled(each, _NOTHING)) for each in (site, outer)}
        if site.span == outer.span and len(texts) == 1:
            return False
        raise AstError(
            "OVERLAPPING_EDITS",
            f"{outer.template.pattern!r:.100} and {site.template.pattern!r:.100} rewrite "
            f"the same code at {self.source.place(start)}; run them one after the other",
        )

    def _filled(self, site: Site, outline: Outline) -> str:
        used: set[Site] = set()

        def within(capture: Span) -> Iterator[tuple[Span, str]]:
            for each in site.inner:
                if capture[0] <= each.match.start and each.match.end <= capture[1]:
                    if not each.template.replacement.strip():
                        reason = "it is inside another match; delete it next"
                        self.skipped[each.match.start] = reason
                        continue
                    used.add(each)
                    yield each.span, self._filled(each, outline)

        text = site.template.fill(self.source, site.match, outline, within)
        site.count = 1 + sum(each.count for each in used)
        self._check_size(len(text))
        return text

    def _check_size(self, size: int) -> None:
        if size > MAX_FILE_BYTES:
            raise AstError("LIMIT_EXCEEDED", f"{self.source.name} would be larger than 5 MiB")
