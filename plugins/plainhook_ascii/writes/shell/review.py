"""Reviews each text of a command, and quotes the outcome back."""

import sys

from plainhook import BeforeTool, Context, FileEdit
from plainhook.files import TextFile
from plainhook_ascii.writes.review import review_edits
from plainhook_ascii.writes.shell.edits import ShellEdit, heredoc_edits
from plainhook_ascii.writes.shell.messages import messages_in, seems_to_post
from plainhook_ascii.writes.shell.patches import patches_in
from plainhook_ascii.writes.shell.reader import Unreadable
from plainhook_ascii.writes.shell.script import Script
from plainhook_ascii.writes.shell.unreviewed import refuse_non_ascii, unreviewed_texts
from plainhook_ascii.writes.shell.words import Literal


def review_command(context: Context, event: BeforeTool, command: str) -> str:
    """The command to run in the place of the one that was sent. Raises `Refused`."""
    try:
        script = Script(command)
    except Unreadable:
        refuse_non_ascii(context, [command] if seems_to_post(command) else [])
        return command
    messages = list(messages_in(script))
    # PowerShell and cmd quote otherwise. Only a heredoc rules them out.
    if sys.platform == "win32" and not script.delimiters:
        refuse_non_ascii(context, unreviewed_texts(script, messages, reviewed=set()))
        return command

    workspace = context.workspace.of_call(event.input)
    edits = list(heredoc_edits(script, workspace))
    edits += [
        ShellEdit(workspace, message.name, message.pieces, stand_in=TextFile())
        for message in messages
        if message.is_exact
    ]
    patches = list(patches_in(script, context, event))
    pieces = [piece for edit in edits for piece in edit.pieces]
    pieces += [piece for patch in patches for piece in patch.pieces]
    reviewed = {piece for piece in pieces if isinstance(piece, Literal)}
    refuse_non_ascii(context, unreviewed_texts(script, messages, reviewed))

    delimiters = {word for each in script.scripts() for word in each.delimiters}
    for edit in edits:
        edit.may_substitute = _stays_whole(context, edit, delimiters)
    review_edits(context, event, [*edits, *(edit for patch in patches for edit in patch.edits)])
    for patch in patches:
        patch.save()
    return script.render()


def _stays_whole(context: Context, edit: FileEdit, delimiters: set[str]) -> bool:
    """False if the text would vanish, as a lone emoji does, or would end its heredoc early."""
    rewritten = context.for_file(edit.path).rewrite(edit.new, "file")
    new_lines = set(rewritten.split("\n")).difference(edit.new.split("\n"))
    return bool(rewritten.strip()) and delimiters.isdisjoint(map(str.strip, new_lines))
