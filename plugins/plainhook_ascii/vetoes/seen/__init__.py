"""Text that the model was shown is the user's, and stays as it is wherever it is written.

The model's own strings are remembered too, so that a message and the test that compares it get
the same fate, whichever is written first.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from plainhook import (
    AfterTool,
    BeforeTool,
    Context,
    ContextShown,
    FileChange,
    FileReview,
    Leftovers,
    ModelRequest,
    PlainhookError,
    Replacement,
    Trigger,
    hookimpl,
)
from plainhook.files import MAX_FILE_BYTES, relative_path
from plainhook_ascii.vetoes import syntax
from plainhook_ascii.vetoes.seen import expectations, phrases, sources
from plainhook_ascii.vetoes.seen.expectations import Pairing
from plainhook_ascii.vetoes.seen.phrases import Fate, Phrase

if TYPE_CHECKING:
    from plainhook_ascii.vetoes.seen.memory import Memory

_MAX_PHRASES = 40_000  # From one event. More would push its own first ones out of the memory.
_MAX_CHARACTERS = MAX_FILE_BYTES  # Of one text. No file that is examined has more.
_MAX_KNOWN_PARTS = 100_000
_QUOTATION = re.compile("\u201c[^\u201c\u201d\n]*\u201d|\u2018[^\u2018\u2019\n]*\u2019")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_COMMENT_MARKER = re.compile(r"#|//|/\*|<!--|^\s*(?:\*|--|;)")


class Seen:
    """Remembers the text that the model was shown, and vetoes changes to copies of it."""

    order = 400
    project_options = ()
    incremental = True

    def __init__(self, context: Context) -> None:
        self._context = context
        self._known_parts: set[int] = set()
        self._is_rewritable_mark: Callable[[str], bool] = lru_cache(4096)(
            lambda mark: context.would_rewrite(mark, "file")
        )

    @cached_property
    def _memory(self) -> "Memory":
        from plainhook_ascii.vetoes.seen.memory import Memory  # ASCII text never needs SQLite.

        agent_host = self._context.agent_host
        on_disk = agent_host.resumes or not agent_host.lasting
        memory = Memory(self._context.store if on_disk else None, required=not agent_host.lasting)
        self._context.on_close(memory.close)
        # Agent hosts name the project's folder in a system prompt that hooks may never see.
        root = str(self._context.root)
        memory.learn(phrases.in_line(root, self._is_rewritable, every=True), Fate.SHOWN)
        return memory

    @hookimpl
    def register_triggers(self) -> list[Trigger]:
        tools_by_hook = {
            "tool_execute_before": ("write", "edit", "patch", "shell"),
            "tool_execute_after": (),
            "session_context": (),
            "context_shown": (),
        }
        triggers = []
        for hook, tools in tools_by_hook.items():
            triggers += [
                Trigger(hook, "non-ASCII text", tools=tools),
                Trigger(hook, tools=tools, containing="#", pattern=sources.LINK_PATTERN),
            ]
        return triggers

    @hookimpl
    def tool_execute_after(self, event: AfterTool) -> None:
        result = [part.text for part in event.result.content]
        shown = [*result, event.result.output, event.error.message]
        texts = sources.in_result(event.tool, event.input, shown)
        self._learn(texts, source=event.input.get("path") if event.tool == "read" else None)

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        edits = self._context.file_edits(event)
        self._learn([sources.removed_by(edit) for edit in edits])
        self._learn_links(edit.new for edit in edits)
        if event.tool == "shell":  # A heredoc may write a link too.
            self._learn_links(sources.strings(event.input))

    @hookimpl
    def session_context(self, event: ModelRequest) -> None:
        if len(self._known_parts) > _MAX_KNOWN_PARTS:
            self._known_parts.clear()
        self._learn(list(sources.in_request(event, self._known_parts)))

    @hookimpl
    def context_shown(self, event: ContextShown) -> None:
        self._learn([event.text])

    @hookimpl
    def review_file_change(self, event: FileReview) -> None:
        if event.change.existing:
            return
        by_fate: defaultdict[Fate | None, list[Replacement]] = defaultdict(list)
        found = list(self._phrases_at(event.change.after, event.replacements))
        pairings = self._pairings(event.change, found) if found else []
        for (fate, is_templated), (_, inside) in zip(pairings, found, strict=True):
            by_fate[fate] += inside
            if is_templated and fate == Fate.SUBSTITUTED:
                event.templated |= {replacement.start for replacement in inside}
        shown = _with_partners(event.change.after, by_fate[Fate.SHOWN], event.replacements)
        event.veto(shown, "the model was shown it", quiet=True)
        kept = _outside_comments(event.change, by_fate[Fate.KEPT])
        event.veto(kept, "the same words keep it in an earlier write")
        copies = by_fate[Fate.SUBSTITUTED] + by_fate[Fate.IN_DOCUMENT]
        event.expected |= {replacement.start for replacement in copies}
        self._keep_linked_headings(event)

    @hookimpl
    def spare_user_text(self, event: Leftovers) -> None:
        """Spare what the model was shown.

        An escaped string is still the model's own when a program has printed it back.
        """
        if event.change.existing:
            return
        found = self._phrases_round(event.change.after, event.positions)
        all_matches = self._memory.matches([phrase for phrase, _ in found])
        all_fates = ({fate for fate, _ in matches} for matches in all_matches)
        event.spare(
            character.start
            for fates, (_, characters) in zip(all_fates, found, strict=True)
            if Fate.SHOWN in fates and Fate.ESCAPED not in fates
            for character in characters
        )

    @hookimpl
    def file_change_reviewed(self, event: FileReview) -> None:
        change = event.change
        if event.refusals:
            return
        # On this disk, an edit that is judged as a fragment fits nowhere, and is about to fail.
        if change.existing or (change.fragment and self._context.agent_host.local_files):
            return
        if escaped := self._phrases_round(change.after, sorted(event.escapes)):
            self._memory.learn([phrase for phrase, _ in escaped[:_MAX_PHRASES]], Fate.ESCAPED)
        kept = [veto.replacement for veto in event.vetoes if not veto.quiet]
        outcomes = {Fate.KEPT: kept, Fate.SUBSTITUTED: event.substitutions}
        path = relative_path(self._context.root, change.path)
        if any(outcomes.values()) and syntax.is_prose(path):
            # What a document must keep, such as inline code, binds no other file.
            outcomes = {Fate.IN_DOCUMENT: event.substitutions}
        for fate, replacements in outcomes.items():
            comparable = _outside_comments(change, sorted(replacements))
            if found := [phrase for phrase, _ in self._phrases_at(change.after, comparable)]:
                self._memory.learn(found[:_MAX_PHRASES], fate)
                if fate == Fate.KEPT and _holds_expectations(path):
                    expectations.learn_tests(self._memory, found, fate)
                elif not (fate == Fate.IN_DOCUMENT or _is_in_tests(path)):
                    expectations.learn_messages(self._memory, found, fate)

    def _keep_linked_headings(self, event: FileReview) -> None:
        if headings := syntax.relinked(event):
            lost = (anchor for heading in headings for anchor in heading.lost())
            linked = self._memory.linked_anchors(lost)
            in_use = [heading for heading in headings if heading.lost() & linked]
            staying = {each for heading in in_use for each in heading.replacements}
            vetoed = [each for each in event.replacements if event.as_proposed(each) in staying]
            event.veto(vetoed, "a link uses the heading's anchor")

    def _learn(self, texts: Sequence[str], source: object = None) -> None:
        """Remember the phrases and links of shown texts. `source` is the file they are from."""
        self._learn_links(texts)
        lines = dict.fromkeys(
            line
            for text in texts
            if not text.isascii()
            for line in re.split("[\r\n]", text[:_MAX_CHARACTERS].replace("\ufeff", ""))
            if not line.isascii()
        )
        context = self._context
        every = context.reviews_leftovers
        if lines and not every and isinstance(source, str):  # Only its folder may be strict.
            with suppress(PlainhookError, ValueError):
                every = context.for_file(context.workspace.resolve(source)).reviews_leftovers
        found = (
            (line, each)
            for line in lines
            for each in phrases.in_line(line, self._is_rewritable, every)
        )
        if not (shown := list(islice(found, _MAX_PHRASES))):
            return
        self._memory.learn([phrase for _, phrase in shown], Fate.SHOWN)
        path = relative_path(context.root, Path(source)) if isinstance(source, str) else None
        if path and _holds_expectations(path):
            expectations.learn_tests(self._memory, (phrase for _, phrase in shown), Fate.SHOWN)
        elif not (path and syntax.is_prose(path)):
            expectations.learn_shown_code(self._memory, shown)

    def _learn_links(self, texts: Iterable[str]) -> None:
        anchors = {each for text in texts for each in sources.anchors_in(text[:_MAX_CHARACTERS])}
        if anchors:
            self._memory.learn_anchors(islice(anchors, _MAX_PHRASES))

    def _is_rewritable(self, token: str) -> bool:
        if token.isalnum():  # Most are words of another script, too many to try one by one.
            return not self._context.substitutions.keys().isdisjoint(token)
        return self._is_rewritable_mark(token)

    def _pairings(
        self, change: FileChange, found: Sequence[tuple[Phrase, list[Replacement]]]
    ) -> list[Pairing]:
        """For each phrase of a file, the fate that it is to share with some earlier text."""
        path = relative_path(self._context.root, change.path)
        if _holds_expectations(path):
            placed = [(inside[0].start, phrase) for phrase, inside in found]
            is_code = syntax.is_test_code(path)
            return expectations.pair_test(self._memory, change.after, placed, is_code=is_code)
        written = [phrase for phrase, _ in found]
        if syntax.is_prose(path):
            return [Pairing(phrases.deciding_fate(each)) for each in self._memory.matches(written)]
        return expectations.pair_messages(self._memory, written)

    def _phrases_round(
        self, text: str, positions: Sequence[int]
    ) -> list[tuple[Phrase, list[Replacement]]]:
        """As `_phrases_at`, for characters that need not be rewritable."""
        characters = [Replacement(at, at + 1, "") for at in positions]
        return list(self._phrases_at(text, characters, every=True))

    def _phrases_at(
        self, text: str, replacements: Sequence[Replacement], every: bool = False
    ) -> Iterator[tuple[Phrase, list[Replacement]]]:
        """Each phrase of `text` whose mark is being replaced, with the replacements in it."""
        for start, end, in_line in _by_line(text, replacements):
            starts = [replacement.start - start for replacement in in_line]
            ends = [replacement.end - start for replacement in in_line]
            for phrase in phrases.in_line(text[start:end], self._is_rewritable, every, starts):
                first, last = bisect_right(ends, phrase.start), bisect_left(starts, phrase.end)
                if first < last:
                    yield phrase, in_line[first:last]


def _holds_expectations(path: Path) -> bool:
    return syntax.is_test_code(path) or (
        syntax.is_test_data(path) and expectations.is_recording(path)
    )


def _is_in_tests(path: Path) -> bool:
    return syntax.is_test_code(path) or syntax.is_test_data(path)


def _by_line(
    text: str, replacements: Sequence[Replacement]
) -> Iterator[tuple[int, int, list[Replacement]]]:
    """Where each line with replacements starts and ends, and those replacements."""
    index, end = 0, int(text.startswith("\ufeff"))
    while index < len(replacements):
        at = replacements[index].start
        start = max(text.rfind("\n", end, at) + 1, text.rfind("\r", end, at) + 1, end)
        end = _REST_OF_LINE.match(text, at).end()  # type: ignore[union-attr]
        following = bisect_right(replacements, end, index, key=lambda each: each.start)
        yield start, end, list(replacements[index:following])
        index = following


def _with_partners(
    text: str, staying: list[Replacement], proposed: Sequence[Replacement]
) -> list[Replacement]:
    """If one quote of a pair stays, so does the other."""
    if not staying:
        return []
    by_start, starts = {each.start: each for each in proposed}, {each.start for each in staying}
    pairs = ({pair.start(), pair.end() - 1} for pair in _QUOTATION.finditer(text))
    partners = (at for pair in pairs if pair & starts for at in pair)
    return staying + [by_start[at] for at in partners if at in by_start]


def _outside_comments(change: FileChange, replacements: list[Replacement]) -> list[Replacement]:
    """No test compares a comment, and an example in one says nothing of a test's data."""
    text = change.after
    outside: list[Replacement] = []
    doubtful: list[Replacement] = []
    for start, end, in_line in _by_line(text, replacements):
        marker = _COMMENT_MARKER.search(text[start:end])
        for each in in_line:
            (doubtful if marker and start + marker.start() < each.start else outside).append(each)
    if doubtful:
        outside += syntax.in_strings(change.path, text, doubtful)
    return sorted(outside)
