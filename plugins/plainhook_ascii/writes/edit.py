"""Substitutes in the `newString` of an `edit`, judged at its place in the whole file."""

from plainhook import BeforeTool, Context, FileChange, apply_replacements, hookimpl
from plainhook_ascii import _files as files
from plainhook_ascii._matching import find_edit, replace_spans
from plainhook_ascii._typography_edit import only_typography


class Edit:
    order = 300
    project_options = True

    def __init__(self, context: Context) -> None:
        self._context = context

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        old, new = event.input.get("oldString"), event.input.get("newString")
        if event.tool != "edit" or not isinstance(new, str):
            return
        old = old if isinstance(old, str) else ""
        if not new.isascii() or self._context.rewrite(new, "file") != new:
            event.input["newString"] = new = self._substitute(event, old, new)
        files.expect(
            self._context, event, lambda text: replace_spans(text, find_edit(text, old), new)
        )

    def _substitute(self, event: BeforeTool, old: str, new: str) -> str:
        context = self._context
        file = files.examine(context, event.input.get("path"))
        before = (file.text or "") if context.agent_host.local_files else old
        if not (spans := find_edit(before, old)):
            spans = find_edit(expected := files.expected(context, event, file), old)
            before = expected if spans else before
        if before and only_typography(context, old, new):
            return new
        if not spans or not files.guarded(context):
            change = FileChange(file.path, old if before else "", new, fragment=True)
            return apply_replacements(new, files.allowed(context, event, file, change))

        editable, growth = [], 0
        for start, end in spans:
            editable.append((start + growth, start + growth + len(new)))
            growth += len(new) - (end - start)
        after = replace_spans(before, spans, new)
        change = FileChange(
            file.path, before, after, editable=tuple(editable), repeated=len(spans) > 1
        )
        # Every copy gets the same verdicts, so the first stands for all.
        start, end = editable[0]
        allowed = [r for r in files.allowed(context, event, file, change) if r.end <= end]
        return apply_replacements(after[:end], allowed)[start:]
