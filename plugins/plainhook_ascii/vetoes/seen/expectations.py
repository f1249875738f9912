"""Pairs a test with a message that has too few words of its own to be known by them.

`print(f"<tick> {n} files")` and `assert out == "<tick> 3 files"` share no phrase, but must agree.
They are paired by clues: the mark, and the mark with each word that stands near it.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from plainhook_ascii.vetoes.seen.phrases import Fate, Phrase, deciding_fate, word_count

if TYPE_CHECKING:
    from plainhook_ascii.vetoes.seen.memory import Memory

_ASSERTION = re.compile(r"(?i)\b(?:assert|expect|want\b)")
_RECORDING = re.compile(r"(?i)snap|ambr|golden|expected|approved|verified|baseline|std(?:out|err)")
_CLOSED_PARENTHESES = re.compile(r"\([^()]*\)")
_OPEN_CALL = re.compile(r"(\w+)!?\([^()]*\Z")
# The calls that compare, name or lay out a string. Any other call is taken for the code under test.
_TEST_CALL = re.compile(
    r"""(?x) (?i: assert | expect | equal | contain | include | match | search | snapshot | raises
                | throws | rejects | (?:starts?|ends?)_?with | prefix | suffix | print | error )
    | \A (?: to[A-Z]\w* | it | test | describe | Run | Fatalf? | log | eq | is | param\w* | each
           | count | index | find | findall | dedent | indoc | join | format | escape | compile
           | MustCompile | RegExp | Repeat | repeat | from | Some | Ok | Err ) \Z"""
)
_COMPARED = re.compile(r"(?i)(?:[=!]=|(?:equals?|toBe|eq)\w*!?\(.*)\s*.\Z")
_MAX_DISTANCE = 200
_MAX_CLUES = 40_000  # From one event, so that they leave the memory room for phrases.


class Pairing(NamedTuple):
    """The fate that a phrase is to share with earlier text, if any."""

    fate: Fate | None
    is_templated: bool = False
    """Whether that text has only the mark in common with the phrase, and no word beside it."""


def is_recording(path: Path) -> bool:
    """Whether a test's data is the output that it expects, as `a.golden` is, and not its input."""
    return bool(_RECORDING.search(path.as_posix()))


def learn_messages(memory: "Memory", messages: Iterable[Phrase], fate: Fate) -> None:
    """Remember the clues and the fate of a program's strings."""
    clues = chain.from_iterable(map(_message_clues, messages))
    memory.learn_clues("message", islice(clues, _MAX_CLUES), fate)


def learn_tests(memory: "Memory", strings: Iterable[Phrase], fate: Fate) -> None:
    """Remember the clues of a test's strings that have kept their marks."""
    clues = chain.from_iterable(map(_all_clues, strings))
    memory.learn_clues("test", islice(clues, _MAX_CLUES), fate)


def learn_shown_code(memory: "Memory", shown: Sequence[tuple[str, Phrase]]) -> None:
    """Remember the strings in shown lines: an assertion's as a test's, others as messages."""
    quoted = [(line, phrase) for line, phrase in shown if phrase.is_quoted]
    asserting = set(filter(_ASSERTION.search, {line for line, _ in quoted}))
    learn_tests(memory, (phrase for line, phrase in quoted if line in asserting), Fate.SHOWN)
    learn_messages(memory, (phrase for line, phrase in quoted if line not in asserting), Fate.SHOWN)


def pair_messages(memory: "Memory", messages: Sequence[Phrase]) -> list[Pairing]:
    """A message follows text with its words. Or else it stays if a test may be looking for it."""
    all_clues = [_message_clues(phrase) for phrase in messages]
    in_tests = memory.fates_of_clues("test", chain.from_iterable(all_clues))
    pairings = []
    for matches, clues in zip(memory.matches(messages), all_clues, strict=True):
        fate = deciding_fate(matches)
        is_sought = fate in (None, Fate.IN_DOCUMENT) and any(clue in in_tests for clue in clues)
        pairings.append(Pairing(Fate.KEPT if is_sought else fate))
    return pairings


def pair_test(
    memory: "Memory", text: str, placed: Sequence[tuple[int, Phrase]], *, is_code: bool
) -> list[Pairing]:
    """A test's string follows the message with its words, or else the one with most of its clues.

    `placed` has each phrase with its position in `text`.
    """
    strings = [phrase for _, phrase in placed]
    inputs = _inputs(text, placed) if is_code else set()
    in_messages = memory.fates_of_clues("message", chain.from_iterable(map(_all_clues, strings)))
    pairings = []
    for (at, phrase), matches in zip(placed, memory.matches(strings), strict=True):
        worded = [(fate, fragment) for fate, fragment in matches if word_count(fragment)]
        # The mark alone does not make an input the copy of a message.
        fate = deciding_fate(worded if at in inputs else matches)
        may_follow = fate is None and at not in inputs and not _is_icon(text, at, phrase)
        if may_follow and _was_substituted(phrase, in_messages):
            fate = Fate.SUBSTITUTED
        pairings.append(Pairing(fate, is_templated=not worded))
    return pairings


def _message_clues(phrase: Phrase) -> set[str]:
    """What a test may have in common with a message. One that its words identify needs no clue."""
    if not phrase.is_loose:
        return set()
    return _all_clues(phrase) if phrase.is_bare else _word_clues(phrase)


def _all_clues(phrase: Phrase) -> set[str]:
    """What a message may have in common with a test's string."""
    return _characters(phrase) | _word_clues(phrase)


def _was_substituted(phrase: Phrase, in_messages: Mapping[str, Sequence[Fate]]) -> bool:
    """Whether each of its characters was, in the messages with most clues. A tie says no."""
    for character in _characters(phrase):
        clues = (character, *(f"{character} {word}" for word in phrase.nearby))
        votes = Counter(fate for clue in clues for fate in in_messages.get(clue, ()))
        if votes[Fate.SUBSTITUTED] <= max(votes[Fate.SHOWN], votes[Fate.KEPT]):
            return False
    return True


def _inputs(text: str, found: Sequence[tuple[int, Phrase]]) -> set[int]:
    """Of phrases and their positions in a test, the positions of its inputs and their echoes.

    In `assert quote("a <dash> b") == "[a <dash> b]"` neither string is the copy of a message.
    """
    inputs = {at: phrase for at, phrase in found if _is_input(_line_before(text, at))}
    characters = {each for phrase in inputs.values() for each in _characters(phrase)}
    echoes = {
        clue
        for phrase in inputs.values()
        for clue in (phrase.worded_fragments if phrase.has_words else _characters(phrase))
    }

    def is_echo(phrase: Phrase) -> bool:
        if not phrase.has_words:
            return not characters.isdisjoint(_characters(phrase))
        return not echoes.isdisjoint(phrase.worded_fragments | _characters(phrase))

    return {at for at, phrase in found if at in inputs or is_echo(phrase)}


def _is_icon(text: str, at: int, phrase: Phrase) -> bool:
    """Whether a test expects just one mark, as in `icon() == "<tick>"`, which no message is."""
    is_drawn = "\u2500" <= phrase.mark[0] <= "\u259f"  # `"<line>" * 40`
    return phrase.is_alone and not is_drawn and bool(_COMPARED.search(_line_before(text, at)))


def _is_input(before: str) -> bool:
    closed = 1
    while closed:
        before, closed = _CLOSED_PARENTHESES.subn("", before)
    call = _OPEN_CALL.search(before)
    return bool(call and not _TEST_CALL.search(call[1]))


def _line_before(text: str, at: int) -> str:
    return text[max(at - _MAX_DISTANCE, 0) : at].rpartition("\n")[2]


def _characters(phrase: Phrase) -> set[str]:
    return {each for each in phrase.mark if not each.isascii() and each != "\ufe0f"}


def _word_clues(phrase: Phrase) -> set[str]:
    return {f"{each} {word}" for each in _characters(phrase) for word in phrase.nearby}
