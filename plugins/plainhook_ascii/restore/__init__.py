"""Puts back the real characters that the model was shown rewritten."""

from pathlib import Path

from plainhook import AfterTool, BeforeTool, Context, Refused, hookimpl
from plainhook_ascii import files, patch_text
from plainhook_ascii.alignment import TooDifferent
from plainhook_ascii.patch_text import Line, PatchText, Section, file_lines, joined
from plainhook_ascii.restore import lenses
from plainhook_ascii.restore.carry import Carrier
from plainhook_ascii.restore.copies import restore_copies
from plainhook_ascii.restore.edits import restore_edit
from plainhook_ascii.restore.patches import Update
from plainhook_ascii.restore.paths import real_path
from plainhook_ascii.results import shows_files
from plainhook_ascii.text_files import BOM

_OVERWRITES = ("write", "edit", "patch")
_TAKE_A_PATH = ("read", "grep", "glob", "write", "edit")


class Restore:
    order = 200
    project_options = ()
    protects: tuple[str, ...] = ()

    def __init__(self, context: Context) -> None:
        self._context = context

    @hookimpl
    def tool_execute_after(self, event: AfterTool) -> None:
        context = self._context
        if self.protects or event.failed or event.result.verbatim or not shows_files(event):
            return
        if not (context.agent_host.local_files and lenses.results_are_rewritten(context)):
            return
        if event.tool not in ("glob", *context.options_of("results").skip_tools) and any(
            lenses.spells(context, part.text or "") for part in event.result.content
        ):
            self.protects = _OVERWRITES

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        if not self._context.agent_host.local_files:
            return
        try:
            if event.tool == "patch":
                self._patch(event)
            elif event.tool in _TAKE_A_PATH:
                self._call(event)
        except Refused:
            raise
        except TooDifferent:
            raise Refused(
                "This changes too much at once to put back the characters that were shown to you "
                "rewritten. Change the file in smaller parts, or delete it first to start afresh."
            ) from None
        except BaseException:
            # The read may date from an earlier process, so this call must not run either.
            if lenses.reads_are_rewritten(self._context):
                self.protects = _OVERWRITES
            raise

    def _call(self, event: BeforeTool) -> None:
        if not isinstance(name := event.input.get("path"), str):
            return
        event.input["path"] = name = self._path(event, name)
        if event.tool not in _OVERWRITES or (file := files.examine(self._context, name)).unexamined:
            return
        if event.tool == "edit":
            restore_edit(self._context, event, file)
        elif isinstance(content := event.input.get("content"), str):
            event.input["content"] = self._overwrite(event, file, content)

    def _path(self, event: BeforeTool, name: str) -> str:
        rewritten = lenses.results_are_rewritten(self._context)
        return real_path(self._context, event, name) if rewritten else name

    def _overwrite(self, event: BeforeTool, file: files.File, content: str) -> str:
        context, text = self._context, file.text or ""
        if not lenses.reads_are_rewritten(context):
            return content
        # A read shows the BOM after a line number, where a pass may take it.
        hidden_bom = text.startswith(BOM) and lenses.spells(context, f" {BOM}")
        if not (hidden_bom or lenses.spells(context, text)):
            return content
        bom = BOM if hidden_bom or content.startswith(BOM) else ""
        real, sent = text.removeprefix(BOM), content.removeprefix(BOM)
        carrier = Carrier(context, event, file.path)
        sent = carrier.carry(real, sent, lenses.shown(context), str)
        return bom + restore_copies(carrier, real, sent, str)

    def _patch(self, event: BeforeTool) -> None:
        if not isinstance(text := event.input.get("patchText"), str):
            return
        patch, written = PatchText(text), dict[Path, files.File]()
        for section in patch.sections:
            for line in filter(None, (section.path, section.destination)):
                line.text = self._path(event, line.text)
            if section.action == "Delete File":
                continue
            path = files.resolve(self._context, section.path.text)
            file = written.get(path) or files.examine(self._context, section.path.text)
            if not file.unexamined:
                self._section(event, section, file)
            if section is not patch.sections[-1] and not file.unexamined:
                lines = patch_text.apply(section, file_lines(file.text or ""))
                path = files.resolve(self._context, (section.destination or section.path).text)
                written[path] = files.File(path, file.text if lines is None else joined(lines))
        event.input["patchText"] = str(patch)

    def _section(self, event: BeforeTool, section: Section, file: files.File) -> None:
        lines: list[Line] = section.added
        if section.action == "Add File":
            restored = self._overwrite(event, file, joined(lines)).split("\n")
            if restored.pop() and lines:
                raise Refused(f"Use Update File for {file.path.name}: it ends in text not shown.")
            for line, text in zip(lines, restored, strict=True):
                line.text = text
        elif file.text:
            Update(Carrier(self._context, event, file.path), section, file.text).restore()
