"""A file's code without its comments, and with each string cut down to `""` or `"word"`."""

from collections.abc import Iterable, Iterator

from plainhook_ascii.vetoes.syntax.rules import regex
from plainhook_ascii.vetoes.syntax.string_usage import PRINTED, Surroundings, in_code

# How much of the outline tells a string's usage.
MAX_BEFORE, MAX_AFTER, MAX_FRAME_LENGTH, MAX_FRAMES = 160, 80, 64, 4
MAX_VARIABLES = 200  # Each costs a search of the whole outline.

_ASSIGNS = r"(?:: *[\w&]+)? *[:+]?=(?!=)"


def surroundings(outline: str, spans: Iterable[tuple[int, int, str]]) -> Iterator[Surroundings]:
    """What lies round each of the ordered spans, which come with their opening delimiters."""
    brackets, opened, position = regex(r"[()\[\]{}]").finditer, [], 0
    for start, end, opener in spans:
        for bracket in brackets(outline, position, start):
            if bracket[0] in "([{":
                opened.append(bracket.end())
            elif opened:
                opened.pop()
        position = start
        innermost = reversed(opened[-MAX_FRAMES:])
        frames = [outline[max(0, at - MAX_FRAME_LENGTH) : at] for at in innermost]
        before = outline[max(0, start - MAX_BEFORE) : start]
        yield Surroundings(before, outline[end : end + MAX_AFTER], frames, opener)


def only_printed(outline: str, variables: set[str]) -> set[str]:
    """The variables that are printed, and are read nowhere else in the file.

    After `mark = "..."`, a `print(f"{mark} done")` is such a use. A `return mark` is not.
    """
    if not 0 < len(variables) <= MAX_VARIABLES:
        return set()
    names = regex(rf"(?<![\w.\"])(?:{'|'.join(sorted(variables))})\b(?!{_ASSIGNS})")
    reads = list(names.finditer(outline))
    printed: set[str] = set()
    others: set[str] = set()
    places = surroundings(outline, ((*read.span(), '"') for read in reads))
    for read, around in zip(reads, places, strict=True):
        is_printed = in_code(around) is PRINTED and not around.after.startswith((".", "["))
        (printed if is_printed else others).add(read[0])
    return printed - others


def is_name(word: str) -> bool:
    """Whether a string is one short word, which the outline keeps since it may be a key."""
    return len(word) <= MAX_FRAME_LENGTH // 2 and word.replace("-", "_").isidentifier()
