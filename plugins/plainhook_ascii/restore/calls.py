"""Restores the paths and then the texts of one call of a file tool."""

from plainhook import BeforeTool, Context, FileEdit, Refused
from plainhook.files import BOM, PatchEdit, StringEdit
from plainhook_ascii._alignment import TooDifferent
from plainhook_ascii.restore.edits import restore_edit
from plainhook_ascii.restore.patches import SectionRestorer
from plainhook_ascii.restore.paths import restore_paths
from plainhook_ascii.restore.restorer import Restorer


def restore_call(context: Context, event: BeforeTool) -> None:
    """Put the real characters into a call's arguments, or raise `Refused` rather than guess."""
    restore_paths(context, event)
    edits = context.file_edits(event)
    try:
        for edit in edits:
            _restore_text(Restorer(context, event, edit.source), edit)
    except TooDifferent:
        raise Refused(
            "This changes too much at once to put back the characters that were shown to you "
            "rewritten. Change the file in smaller parts, or delete it first to start afresh."
        ) from None
    if edits and isinstance(edits[-1], PatchEdit):
        edits[-1].save()  # The sections share one patch.


def _restore_text(restorer: Restorer, edit: FileEdit) -> None:
    if isinstance(edit, StringEdit):
        restore_edit(restorer, edit)
    elif not isinstance(edit, PatchEdit):
        edit.write_back([_restore_whole_file(restorer, edit)])
    elif edit.section.action == "Add File":
        *lines, unfinished_line = _restore_whole_file(restorer, edit).split("\n")
        if unfinished_line and lines:
            raise Refused(f"Use Update File for {edit.path.name}: it ends in text not shown.")
        if lines != [line.text for line in edit.section.added]:
            edit.write_back(lines)
    elif edit.section.action == "Update File" and edit.file.text:
        SectionRestorer(restorer, edit.section, edit.file.text).restore()


def _restore_whole_file(restorer: Restorer, edit: FileEdit) -> str:
    """The new content of a file that is overwritten, with what it repeats of the old restored."""
    content, shown = edit.added, restorer.rewrites.shown
    if not (shown and (text := edit.file.text)):
        return content
    # A read shows the BOM after a line number, where a pass may delete it.
    hidden_bom = text.startswith(BOM) and bool(shown(f" {BOM}"))
    if not (hidden_bom or restorer.context.would_rewrite(text, "result")):
        return content
    bom = BOM if hidden_bom or content.startswith(BOM) else ""
    return bom + restorer.restore(text.removeprefix(BOM), content.removeprefix(BOM), shown)
