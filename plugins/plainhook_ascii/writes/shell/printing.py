"""What a plain `printf` or `echo` prints, as pieces that a message can be made of."""

import re

from plainhook_ascii.writes.shell.words import Expansion, Literal, Piece, Word

_FORMAT_PART = re.compile(r"[^%\\]+|%s|%%|\\n|\\t")
_FORMAT_CODES = {"%%": "%", r"\n": "\n", r"\t": "\t"}


def printed_pieces(arguments: list[Word]) -> list[Piece]:
    """The output of `printf 'a\\n\\n%s' b` or `echo a`. Empty for anything less plain."""
    if len(arguments) < 2 or any(word.may_split for word in arguments):
        return []
    program, first, *rest = arguments
    if first.value.startswith("-"):
        return []
    if program.value == "echo" and not rest and "\\" not in first.value:
        return [*first.pieces, Expansion("\n")]
    return _formatted(first, rest) if program.value == "printf" else []


def _formatted(format_word: Word, values: list[Word]) -> list[Piece]:
    parts = _split_format(format_word)
    places = sum(part.value == "%s" for part in parts)
    rounds, extra = divmod(len(values), places) if places else (1, len(values))
    if extra:
        return []
    pieces: list[Piece] = []
    remaining = iter(values)
    for part in parts * rounds:  # `printf '%s\n' a b` uses its format twice.
        if part.value == "%s":
            pieces += next(remaining).pieces
        elif part.value in _FORMAT_CODES or rounds > 1:
            pieces.append(Expansion(_FORMAT_CODES.get(part.value, part.value)))
        else:
            pieces.append(part)
    return pieces


def _split_format(word: Word) -> list[Literal]:
    """Cut a format into its codes and the text between them, if it has only known codes."""
    match word.pieces:
        case [Literal(start, end, quoting, value)] if end - start == len(value):
            if _FORMAT_PART.sub("", value):
                return []
            parts = [
                Literal(start + part.start(), start + part.end(), quoting, part[0], is_format=True)
                for part in _FORMAT_PART.finditer(value)
            ]
            word.pieces[:] = parts
            return parts
    return []
