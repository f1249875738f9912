"""The substitution step: every plugin's table, applied at once."""

import re
import sys
from collections.abc import Iterator, Mapping
from functools import cached_property

from plainhook._text.replacements import Replacement
from plainhook.errors import PluginError

CHUNK_LENGTH = 32_768  # Repeated `replace` on larger strings spends its time in page faults.
MAX_SHORT_LENGTH = 256  # Up to here `translate` is as quick, and needs no compiled pattern.
MAX_SEARCHES = 48  # A chunk that takes more is cheaper to `translate`.
_FIRST_ASTRAL = "\U00010000"


def checked_table(entries: Mapping[str, str | None]) -> Mapping[str, str | None]:
    """Return a plugin's table if it is valid, and raise `PluginError` if not."""
    for character, value in entries.items():
        if not isinstance(character, str) or len(character) != 1 or character.isascii():
            raise PluginError(f"{character!a} is not a single non-ASCII character")
        printable = isinstance(value, str) and value.isascii() and value.isprintable()
        if not printable and value not in (character, None):
            raise PluginError(f"the value {value!a} for {character!a} is not printable ASCII")
    return entries


class Table:
    """Replaces single characters, several times faster than `str.translate` on real text.

    Real text holds few distinct mapped characters, so each is found once and then replaced
    everywhere by `str.replace`, which runs at memory speed.
    """

    def __init__(self, entries: Mapping[str, str]) -> None:
        self._values = {key: value for key, value in entries.items() if key != value}

    def apply(self, text: str, replaced: set[str] | None = None) -> str:
        """The text with every mapped character replaced. Those are added to `replaced`."""
        replaced = set() if replaced is None else replaced
        if text.isascii() or not self._values:
            return text
        if len(text) <= MAX_SHORT_LENGTH:
            replaced.update(self._values.keys() & set(text))
            return text.translate(self._translation)
        chunks = (text[at : at + CHUNK_LENGTH] for at in range(0, len(text), CHUNK_LENGTH))
        return "".join([self._apply_to_chunk(chunk, replaced) for chunk in chunks])

    def replacements(self, text: str, present: set[str]) -> Iterator[Replacement]:
        """What `apply` does, in no order. `present` has the text's non-ASCII characters."""
        if len(mapped := present & self._values.keys()) > MAX_SEARCHES:
            matches = (match for match in self._candidates.finditer(text) if match[0] in mapped)
            yield from (Replacement(*match.span(), self._values[match[0]]) for match in matches)
            return
        for character in mapped:
            value, end = self._values[character], 0
            while (start := text.find(character, end)) >= 0:
                end = start + 1
                yield Replacement(start, end, value)

    def unmapped(self, characters: set[str]) -> set[str]:
        """The characters that `apply` leaves in a text."""
        return {each for each in characters if each not in self._values}

    def _apply_to_chunk(self, chunk: str, replaced: set[str]) -> str:
        if len(self._values.keys() & set(chunk[:MAX_SHORT_LENGTH])) > MAX_SEARCHES:
            return self._translate(chunk, replaced)
        # Python stores four bytes for each character if any is astral.
        narrow = sys.getsizeof(chunk) < 4 * len(chunk)
        search, position = (self._narrow_candidates if narrow else self._candidates).search, 0
        for _ in range(MAX_SEARCHES):
            if chunk.isascii() or not (match := search(chunk, position)):
                return chunk
            if (value := self._values.get(match[0])) is None:
                position = match.end()
            else:
                replaced.add(match[0])
                chunk, position = chunk.replace(match[0], value), match.start()
        return chunk[:position] + self._translate(chunk[position:], replaced)

    def _translate(self, chunk: str, replaced: set[str]) -> str:
        replaced.update(self._values.keys() & set(chunk))
        return chunk.translate(self._by_code_point)

    @cached_property
    def _translation(self) -> dict[int, int | str]:
        # ASCII is listed because a miss costs `translate` an exception.
        unchanged: dict[int, int | str] = {code: code for code in range(128)}
        return unchanged | {ord(key): value for key, value in self._values.items()}

    @cached_property
    def _by_code_point(self) -> list[int | str]:
        # Twice as quick as the dictionary, but only a long text repays the making of it.
        return [self._translation.get(code, code) for code in range(max(self._translation) + 1)]

    @cached_property
    def _candidates(self) -> re.Pattern[str]:
        # `re` tries astral members of a class one by one, so a single range stands for them.
        basic = "".join(key for key in self._values if key < _FIRST_ASTRAL)
        astral = [key for key in self._values if key >= _FIRST_ASTRAL]
        span = f"{min(astral)}-{max(astral)}" if astral else ""
        return re.compile(f"[{basic}{span}]")

    @cached_property
    def _narrow_candidates(self) -> re.Pattern[str]:
        # A third quicker than with the astral range. A class may not be empty.
        return re.compile(f"[{''.join(k for k in self._values if k < _FIRST_ASTRAL) or chr(128)}]")
