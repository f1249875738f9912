"""Rewrites the text of tool results. Structured output, metadata and failed calls stay as they are.

By default only the decoration of a report changes, because everything else is evidence: the model
may quote it, search for it or diagnose from it.
"""

import re
from collections.abc import Callable
from functools import partial
from typing import Literal

import attrs

from plainhook import (
    AfterTool,
    Context,
    Part,
    ReadView,
    Replacement,
    Trigger,
    apply_replacements,
    hookimpl,
)
from plainhook_ascii.output.json_text import is_json, rewrite_json
from plainhook_ascii.output.results import reports, sources

NOTICE = "[plainhook] Some characters above are shown as ASCII or left out. The source has its own."

_DELIMITERS = "\"'`\\"
_GREP_HEADING = re.compile(r"^(?=\S.*:$)", re.MULTILINE)


class Results:
    """Makes reports plain, or with `scope = "all"` every result."""

    order = 700
    project_options = True

    @attrs.frozen
    class Options:
        scope: Literal["reports", "all"] = "reports"
        """Which results are rewritten: only the decoration of reports, or every result."""
        programs: tuple[str, ...] = ()
        """More commands that print a report, each as its first words: `"just check"`."""
        skip_tools: tuple[str, ...] = ()
        """The tools whose results stay as they are."""
        keep_json: bool = True
        """Under the scope `all`, whether a JSON result keeps its structure and distinct keys."""
        blind: bool = False
        """Under the scope `all`, whether to rewrite without sparing file text or saying so."""

        def __attrs_post_init__(self) -> None:
            if not all(map(str.strip, self.programs)):
                raise ValueError("programs must not hold an empty command")

    def __init__(self, context: Context) -> None:
        self._context = context
        self._options: Results.Options = context.options
        self._rewrite = partial(context.rewrite, surface="result")

    @hookimpl
    def register_triggers(self) -> list[Trigger]:
        return [Trigger("tool_execute_after", "non-ASCII text")]

    @hookimpl
    def read_view(self, event: ReadView) -> None:
        options = self._options
        if options.scope != "all" or (event.path and "read" in options.skip_tools):
            return
        if options.blind:
            event.rewrite = partial(self._context.replacements, surface="result")
        elif event.restorable:
            event.rewrite = self._without_delimiters

    @hookimpl
    def tool_execute_after(self, event: AfterTool) -> None:
        options = self._options
        if event.failed or event.result.verbatim or event.tool in options.skip_tools:
            return
        if options.scope == "all":
            was_altered = _rewrite_parts(
                self._context, event, partial(self._rewrite_for_scope_all, event)
            )
            if was_altered and not options.blind:
                event.result.content.append(Part("text", NOTICE))
        elif reports.is_report(event, options.programs):
            _rewrite_parts(self._context, event, partial(reports.plain_decoration, self._context))

    def _rewrite_for_scope_all(self, event: AfterTool, text: str) -> str:
        """Rewrite one text of a result. File text changes only where it can be restored."""
        if not self._context.would_rewrite(text, "result"):
            return text
        if self._options.blind:
            return self._keeping_json(text, self._rewrite)
        if event.tool == "grep" and not is_json(text):
            return "".join(map(self._matches_of_one_file, _GREP_HEADING.split(text)))
        paths = sources.quoted_files(self._context, event, text)
        if paths is None:
            return self._keeping_json(text, self._rewrite)
        can_restore = event.tool in sources.FILE_TOOLS
        views = [self._context.read_view(path) for path in (None, *paths)]
        if can_restore and all(views) and (rewrite := views[-1]):
            return self._keeping_json(text, lambda part: apply_replacements(part, rewrite(part)))
        if reports.is_report(event, self._options.programs):
            return reports.plain_decoration(self._context, text)
        return text

    def _matches_of_one_file(self, text: str) -> str:
        """One file's part of a `grep` result, which begins with its path and a colon."""
        name = text.partition("\n")[0].removesuffix(":")
        rewrite = not text.isascii() and self._context.read_view(
            self._context.workspace.resolve(name)
        )
        return apply_replacements(text, rewrite(text)) if rewrite else text

    def _keeping_json(self, text: str, rewrite: Callable[[str], str]) -> str:
        if self._options.keep_json and is_json(text):
            return rewrite_json(text, rewrite)
        return rewrite(text)

    def _without_delimiters(self, text: str) -> list[Replacement]:
        """The replacements that add no quote or backslash, which would show code as broken."""
        return [
            replacement
            for replacement in self._context.replacements(text, "result")
            if not any(delimiter in replacement.text for delimiter in _DELIMITERS)
        ]


def _rewrite_parts(context: Context, event: AfterTool, rewrite: Callable[[str], str]) -> bool:
    """Rewrite each text of a result, and return whether any changed."""
    changed = False
    for part in event.result.content:
        if part.type == "text" and part.text and (text := rewrite(part.text)) != part.text:
            context.count_rewrite("results", part.text, text)
            part.text, changed = text, True
    return changed
