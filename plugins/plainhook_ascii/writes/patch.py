"""The policy for `patch`: it passes as it is, unless `addedLines` asks for those to be substituted.

Context and removed lines must match the file, so they are never substituted.
"""

from itertools import accumulate
from pathlib import Path

import attrs

from plainhook import BeforeTool, Context, FileChange, apply_replacements, hookimpl
from plainhook_ascii import _files as files
from plainhook_ascii import _patch_text as patch_text
from plainhook_ascii._patch_text import Section, file_lines, joined
from plainhook_ascii._typography_edit import only_typography


class Patch:
    order = 300
    project_options = True

    @attrs.frozen
    class Options:
        added_lines: bool = False

    def __init__(self, context: Context) -> None:
        self._context = context

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        context, text = self._context, event.input.get("patchText")
        if event.tool != "patch" or not isinstance(text, str) or not context.options.added_lines:
            return
        if context.rewrite(text, "file") == text:
            return
        patch, written = patch_text.PatchText(text), dict[Path, files.File]()
        for section in patch.sections:
            if section.action != "Delete File":
                path = files.resolve(context, section.path.text)
                file = written.get(path) or files.examine(context, section.path.text)
                if section.destination:
                    file = attrs.evolve(file, path=files.resolve(context, section.destination.text))
                written[file.path] = attrs.evolve(file, text=self._substitute(event, section, file))
        event.input["patchText"] = str(patch)

    def _substitute(self, event: BeforeTool, section: Section, file: files.File) -> str | None:
        """Change a section's added lines, and return the text that it leaves in the file."""
        context, before = self._context, file.text or ""
        old = joined([line for hunk in section.hunks for line in hunk.old])
        new = [line for hunk in section.hunks for line in hunk.new]
        placed = patch_text.apply(section, file_lines(before))
        lines = new if placed is None else placed
        local = context.agent_host.local_files
        if placed is None:
            before = old if before or not local else ""

        added = joined(section.added)
        deliberate = before and old and only_typography(context, old, joined(new))
        if context.rewrite(added, "file") != added and not deliberate:
            starts = accumulate((len(line.text) + 1 for line in lines), initial=0)
            editable = tuple(
                (start, start + len(line.text))
                for start, line in zip(starts, lines, strict=False)
                if line.mark == "+"
            )
            after, fragment = joined(lines), placed is None and local
            change = FileChange(file.path, before, after, editable=editable, fragment=fragment)
            after = apply_replacements(after, files.allowed(context, event, file, change))
            for line, text in zip(lines, after.split("\n")[:-1], strict=True):
                line.text = text
        return file.text if placed is None else joined(placed)
