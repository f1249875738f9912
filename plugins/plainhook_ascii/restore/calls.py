"""Restores the paths and texts in one call of a file tool."""

from pathlib import Path

from plainhook import BeforeTool, Context, Refused
from plainhook_ascii import _files as files
from plainhook_ascii import _patch_text as patch_text
from plainhook_ascii._alignment import TooDifferent
from plainhook_ascii._patch_text import Line, PatchText, Section, file_lines, joined
from plainhook_ascii._text_files import BOM
from plainhook_ascii.restore.carry import Carrier
from plainhook_ascii.restore.edits import restore_edit
from plainhook_ascii.restore.patches import Update
from plainhook_ascii.restore.paths import real_path


def restore_call(context: Context, event: BeforeTool) -> None:
    try:
        if event.tool == "patch":
            _patch(context, event)
        else:
            _call(context, event)
    except TooDifferent:
        raise Refused(
            "This changes too much at once to put back the characters that were shown to you "
            "rewritten. Change the file in smaller parts, or delete it first to start afresh."
        ) from None


def _call(context: Context, event: BeforeTool) -> None:
    if not isinstance(name := event.input.get("path"), str):
        return
    event.input["path"] = name = real_path(context, event, name)
    if event.tool not in ("write", "edit") or (file := files.examine(context, name)).unexamined:
        return
    if event.tool == "edit":
        restore_edit(context, event, file)
    elif isinstance(content := event.input.get("content"), str):
        event.input["content"] = _overwrite(context, event, file, content)


def _overwrite(context: Context, event: BeforeTool, file: files.File, content: str) -> str:
    text, carrier = file.text or "", Carrier(context, event, file.path)
    if not (text and (shown := carrier.lenses.shown)):
        return content
    # A read shows the BOM after a line number, where a pass may take it.
    hidden_bom = text.startswith(BOM) and bool(shown(f" {BOM}"))
    if not (hidden_bom or files.rewritable(context, text, "result")):
        return content
    bom = BOM if hidden_bom or content.startswith(BOM) else ""
    return bom + carrier.carry(text.removeprefix(BOM), content.removeprefix(BOM), shown, str)


def _patch(context: Context, event: BeforeTool) -> None:
    if not isinstance(text := event.input.get("patchText"), str):
        return
    patch, written = PatchText(text), dict[Path, files.File]()
    for section in patch.sections:
        for line in filter(None, (section.path, section.destination)):
            line.text = real_path(context, event, line.text)
        if section.action == "Delete File":
            continue
        path = files.resolve(context, section.path.text)
        file = written.get(path) or files.examine(context, section.path.text)
        if not file.unexamined:
            _section(context, event, section, file)
        if section is not patch.sections[-1] and not file.unexamined:
            lines = patch_text.apply(section, file_lines(file.text or ""))
            path = files.resolve(context, (section.destination or section.path).text)
            written[path] = files.File(path, file.text if lines is None else joined(lines))
    event.input["patchText"] = str(patch)


def _section(context: Context, event: BeforeTool, section: Section, file: files.File) -> None:
    lines: list[Line] = section.added
    if section.action == "Add File":
        restored = _overwrite(context, event, file, joined(lines)).split("\n")
        if restored.pop() and lines:
            raise Refused(f"Use Update File for {file.path.name}: it ends in text not shown.")
        for line, text in zip(lines, restored, strict=True):
            line.text = text
    elif file.text:
        Update(Carrier(context, event, file.path), section, file.text).restore()
