"""Rewrites the reply as it streams, so that what the user sees and what is stored are plain."""

import re

import attrs

from plainhook import Context, ReplyText, apply_replacements, hookimpl
from plainhook_ascii.json_text import STRING

_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_OPENING_FENCE = re.compile(r"((?:[ \t>]|[-*+] |\d+[.)] )*+)(`{3,}+(?!.*`)|~{3,})")
_CLOSING_FENCE = re.compile(r"([ \t>]*)(`{3,}|~{3,})\s*")
# Not every opening bracket: a Markdown link, a label or a placeholder begins with one too.
_JSON_START = re.compile(
    rf'\ufeff?\s*(?:\{{\s*(?:"|$)|\[\s*(?:[\[{{"]|$|(?:[-+.\deE]+|true|false|null)\s*(?:,|$))'
    rf"|{STRING}\s*$)"
)
_JSON_TOKEN = re.compile(rf"{STRING}?(?P<key>\s*:)?|(?P<open>[\[{{])|(?P<close>[\]}}])")
_UNSAFE_IN_CODE = re.compile(r"[\"'`\\]")


@attrs.define
class _Place:
    """Where the reply has got to: in a code fence, in JSON, or else in prose."""

    fence: str = ""
    indent: int = 0
    depth: int = 0

    def in_fence(self, line: str) -> bool:
        """Take the next line, and tell whether it is part of a code fence."""
        if self.fence:
            closing = _CLOSING_FENCE.fullmatch(line)
            if closing and closing[2].startswith(self.fence) and len(closing[1]) < self.indent + 4:
                self.fence = ""
            return True
        if opening := _OPENING_FENCE.match(line):
            self.fence, self.indent, self.depth = opening[2], len(opening[1]), 0
        return bool(opening)

    def json_keys(self, line: str) -> set[int] | None:
        """Take the next line, and give the positions that its keys cover, or None for prose."""
        if not self.depth and not _JSON_START.match(line):
            return None
        keys: set[int] = set()
        for token in _JSON_TOKEN.finditer(line):
            self.depth = max(0, self.depth + bool(token["open"]) - bool(token["close"]))
            if token["key"]:
                keys.update(range(*token.span()))
        return keys


class Display:
    order = 700
    project_options = True

    def __init__(self, context: Context) -> None:
        self._context = context

    @hookimpl
    def reply_text(self, event: ReplyText) -> None:
        place = _Place(**event.state.get(self._context.name, {}))
        event.text = "".join(self._rewrite(line, place) for line in _LINE.findall(event.text))
        event.state[self._context.name] = attrs.asdict(place)

    def _rewrite(self, line: str, place: _Place) -> str:
        keys = set() if place.in_fence(line) else place.json_keys(line)
        if keys is None:
            return self._context.rewrite(line, "display")
        proposed = self._context.replacements(line, "display")
        safe = [r for r in proposed if r.start not in keys and not _UNSAFE_IN_CODE.search(r.text)]
        return apply_replacements(line, safe)
