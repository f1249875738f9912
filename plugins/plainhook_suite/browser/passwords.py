"""Keeps the value of a password field out of results, and leaves the same word alone elsewhere.

`hide_values` hides a distinctive password wherever it stands. An everyday one, such as `admin`,
is also a user's name and a part of URLs, so it is hidden here by where it comes from: the field.
"""

import json
import re
from contextlib import suppress

import attrs
from playwright.async_api import Error, Locator, Page

from plainhook_suite._shared.redaction import HIDDEN, hide_values

# The mark outlasts a "show password" button, which changes the field's type.
_MARK_FIELD = """target => {
  const field = target.control ?? target, mark = Symbol.for("plainhook.isPassword")
  return field[mark] ||= field.type == "password" || /-password/.test(field.autocomplete)
}"""
_IS_MARKED_PLAIN = """field =>
  field.type != "password" && field[Symbol.for("plainhook.isPassword")] === false"""
_READ_FIELDS = "fields => fields.map(field => [field.name, field.value])"
_READS_FIELDS = re.compile(r"\bvalue\b|FormData")
# In a snapshot, a field's value ends its own line, or is a `text` line below its placeholder.
_FIELD = re.compile(
    r"""(?mx)
    ^(?P<indent>\ *)-\ '?(?:textbox|searchbox|combobox)
    (?:\ "(?:[^"\\\n]|\\.)*")? (?P<states>(?:\ \[[^\]\n]*\])*) '?:
    (?:(?:\n\ *-\ /.*)*\n(?P=indent)\ \ -\ text:)?
    \ (?P<value>.+)"""
)
_NAME = re.compile(r'"(?:[^"\\]|\\.)*"')


@attrs.define
class Passwords:
    """Learns the passwords in one page's fields, and hides them in results."""

    _page: Page
    _values: set[str] = attrs.field(factory=set, init=False)
    _field_names: set[str] = attrs.field(factory=set, init=False)

    async def before_fill(self, field: Locator, text: str) -> None:
        """Remember `text` if it is about to be typed into a password field."""
        if await field.evaluate(_MARK_FIELD):
            self._add(await field.get_attribute("name") or "", text)

    async def read_fields(self) -> None:
        """Learn the values that came by key presses, from the page or from a password manager."""
        for frame in self._page.frames:
            with suppress(Error):  # The frame may have gone meanwhile.
                fields = frame.locator("input[type=password]")
                for name, value in await fields.evaluate_all(_READ_FIELDS):
                    self._add(name, value)

    def hide(self, text: str) -> str:
        """Hide the passwords in any result, such as `pin=1234` in the URL of a GET form."""
        for name in self._field_names:
            for value in self._values:
                pair = rf"((?<![\w-]){re.escape(name)}(?:=|\W?: ?\W?)){re.escape(value)}(?!\w)"
                text = re.sub(pair, rf"\1{HIDDEN}", text)
        return hide_values(text, self._values)

    def hide_in_value(self, value: str, script: str) -> str:
        """Hide the passwords in a script's value, as JSON, or in the error that it threw."""
        for password in self._values:
            value = value.replace(json.dumps(password, ensure_ascii=False), f'"{HIDDEN}"')
            if _READS_FIELDS.search(script):
                value = _hide_word(value, password)
        return value

    def hide_in_log(self, message: str) -> str:
        """Hide a console message that is a password, as from `console.log(field.value)`."""
        return HIDDEN if message in self._values else message

    async def hide_in_snapshot(self, snapshot: str) -> str:
        """Hide the passwords in a snapshot's fields, and in the names of their ancestors."""
        lines = snapshot.split("\n")
        passwords = {" ".join(value.split()) for value in self._values}
        for field in _FIELD.finditer(snapshot):
            value = _unquote(field["value"])
            if value in passwords and not await self._is_plain(field["states"]):
                last = snapshot.count("\n", 0, field.end())
                lines[last] = lines[last].removesuffix(field["value"]) + HIDDEN
                _hide_in_ancestors(lines, snapshot.count("\n", 0, field.start()), value)
        return "\n".join(lines)

    def _add(self, name: str, value: str) -> None:
        if value.strip():
            self._values.add(value)
            self._field_names.update(filter(None, [name]))

    async def _is_plain(self, states: str) -> bool:
        """True for a field that we filled as ordinary text, such as the user's name."""
        if not (ref := re.search(r"\[ref=(\w+)\]", states)):
            return False
        return bool(await self._page.locator(f"aria-ref={ref[1]}").evaluate(_IS_MARKED_PLAIN))


def _unquote(value: str) -> str:
    with suppress(ValueError):
        return str(json.loads(value)) if value.startswith('"') else value
    return value


def _hide_word(text: str, word: str) -> str:
    """Hides `admin` in "typed admin", but not in "administer" or "/admin/users"."""
    return re.sub(rf"(?<![\w/]){re.escape(word)}(?![\w/])", HIDDEN, text)


def _hide_in_ancestors(lines: list[str], field_line: int, password: str) -> None:
    """Hide a password in the cell and row around its field, which are named after their content."""
    indent = lines[field_line].index("-")
    for number in reversed(range(field_line)):
        line = lines[number]
        if 0 <= line.find("-") < indent:
            indent = line.index("-")
            lines[number] = _NAME.sub(lambda name: _hide_word(name[0], password), line, count=1)
