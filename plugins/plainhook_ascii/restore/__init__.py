"""Puts back the real characters that the model was shown rewritten."""

from plainhook import BeforeTool, Context, apply_replacements, hookimpl


class Restore:
    order = 200
    project_options = ()

    def __init__(self, context: Context) -> None:
        self._context = context

    @hookimpl
    def tool_execute_before(self, event: BeforeTool) -> None:
        content, path = event.input.get("content"), self._context.root / event.input.get("path", "")
        if event.tool != "write" or not content or not self._context.options_of("results"):
            return
        if path.is_file():
            real = {
                apply_replacements(line, self._context.replacements(line, "result")): line
                for line in path.read_bytes().decode(errors="replace").splitlines()
            }
            event.input["content"] = "\n".join(real.get(x, x) for x in content.split("\n"))
