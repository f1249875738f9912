"""Rewrites the text of tool results. Structured output, metadata and failures stay as they are.

File text is shown rewritten only where `restore` could put the real characters back.
"""

import os
import re
from functools import partial

import attrs

from plainhook import AfterTool, Context, hookimpl
from plainhook_ascii import files
from plainhook_ascii.json_text import is_json, rewrite_json

# A command that prints files. After a pipe, the same names only filter another's output.
_PRINTS_FILES = re.compile(
    r"""(?: ^ | [;&(\n] | \|\| | \b(?:do|then|sudo) \s | \b xargs \s (?:[^\s|;&]+ \s){0,4}?
          | -exec \s | -l?c \s ["'] )
        [ \t]* (?: [\w./]*/ )?
        (?: cat|tac|bat|nl|head|tail|less|more|sed|awk|cut|sort|diff|jq|yq|[ef]?grep|rg|Get-Content
          | git (?: \s -C \s \S+ | \s --no-pager )* \s (?:diff|show|blame|grep) ) (?: \s | $ )""",
    re.VERBOSE,
)
_GREP_HEADING = re.compile(r"^(?=\S.*:$)", re.MULTILINE)


def shows_files(event: AfterTool) -> bool:
    """Whether a result holds text or names that the model may quote to a file tool."""
    if event.tool == "shell":
        return bool(_PRINTS_FILES.search(str(event.input.get("command", ""))))
    return event.tool in ("read", "grep", "glob")


class Results:
    order = 700
    project_options = True

    @attrs.frozen
    class Options:
        skip_tools: tuple[str, ...] = ()
        keep_json: bool = True

    def __init__(self, context: Context) -> None:
        self._context = context
        self._rewrite = partial(context.rewrite, surface="result")

    @hookimpl
    def tool_execute_after(self, event: AfterTool) -> None:
        if event.failed or event.result.verbatim or event.tool in self._context.options.skip_tools:
            return
        for part in event.result.content:
            if part.type == "text" and part.text:
                part.text = self._shown(event, part.text)

    def _shown(self, event: AfterTool, text: str) -> str:
        context, agent_host = self._context, self._context.agent_host
        if (rewritten := self._rewrite(text)) == text:
            return text
        if files.guarded(context) and shows_files(event):
            if not (agent_host.local_files and agent_host.repairs_edits):
                return text
            if event.tool == "read" and self._unexamined(event.input.get("path")):
                return text
            if event.tool == "grep" and not is_json(text):
                return "".join(map(self._shown_matches, _GREP_HEADING.split(text)))
        if context.options.keep_json and is_json(text):
            return rewrite_json(text, self._rewrite)
        return rewritten

    def _shown_matches(self, text: str) -> str:
        """One file's part of a `grep` result, which begins with its path and a colon."""
        rewritten = self._rewrite(text)
        raw = rewritten == text or self._unexamined(text.partition("\n")[0].removesuffix(":"))
        return text if raw else rewritten

    def _unexamined(self, name: object) -> bool:
        file = files.examine(self._context, name)
        return bool(file.unexamined) and not os.path.isdir(file.path)  # noqa: PTH112 (it never raises)
