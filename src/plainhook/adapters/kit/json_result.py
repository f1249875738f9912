"""Finds the text in a tool result that is a JSON object, and puts the plugins' version back."""

import json
from contextlib import suppress

from plainhook import Json
from plainhook.adapters.kit.calls import Output

NOTES_KEY = "plainhook"
"""Where the text that plugins add goes, in an object that has no main text."""


class JsonResult:
    """A result such as `{"stdout": "ok", "exit_code": 0}`, whose main text is under one key.

    Plugins see that text. An object with no main text is shown to them whole, as JSON.
    """

    def __init__(self, value: Json, *, is_command: bool) -> None:
        self._value = value
        texts = [key for key, item in value.items() if isinstance(item, str)]
        printed = [key for key in ("stdout", "output") if is_command and key in texts]
        self._key = ""
        if printed:
            self._key = printed[0]
            status = value.get("exit_code", value.get("returncode", value.get("status") == "error"))
            exit_status = int(status) if isinstance(status, int) else None
            self.output = Output([value[self._key]], value, metadata={"exit": exit_status})
        elif "error" in texts and value["error"]:
            self._key = "error"
            self.output = Output([value["error"]], value, failed=True)
        elif texts == ["result"] and len(value) == 1:
            self._key = "result"
            self.output = Output([value["result"]], value)
        else:
            self.output = Output([json.dumps(value, ensure_ascii=False, default=str)], value)

    def changed_to(self, output: Output) -> Json:
        """The object, as it is once plugins have turned `self.output` into `output`."""
        if self._key:
            return self._value | {self._key: output.text}
        first, *added = output.items or [""]
        with suppress(ValueError):  # Text that was cut short is JSON no more.
            if isinstance(value := json.loads(first), dict):
                return value | ({NOTES_KEY: "\n".join(added)} if added else {})
        return {"result": output.text}
