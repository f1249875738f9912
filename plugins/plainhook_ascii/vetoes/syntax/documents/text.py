"""Plain text may be a program's data, so only the marks inside a sentence change."""

from collections.abc import Iterator, Sequence

from plainhook import Replacement
from plainhook_ascii.vetoes.syntax.language import Purpose, Verdict, verdicts_from
from plainhook_ascii.vetoes.syntax.rules import PLAIN, PROSE, UNSAFE, Rule, either, regex

_FIELD = r"(?:[^\s|=]++| (?! ))++"
_QUOTED_CODE = (r"`[^`\n]++`", "it is part of the code")
_SENTENCES = PROSE.plus("", _QUOTED_CODE)
_READ_BY_GIT = (
    (r"\A(?:fixup|squash|amend)! .*", "git finds the commit to amend by its subject"),
    (
        either(r"\n\n(?:[\w-]++: .*+\n?(?:[ \t].*+\n?)*+)++(?=\s*+(?:\Z|^#))", r"^\w+-by: .*"),
        "it is part of a trailer",
    ),
)
_SCISSORS = r"^# -+ >8 -+$"
_DROPPED_BY_GIT = (rf"{_SCISSORS}(?s:.*)|^#.*", "git drops it")


def judge_readme(text: str, proposed: Sequence[Replacement], purpose: Purpose) -> list[Verdict]:
    """A README is written for people, so its sentences may always change."""
    return _in_sentences(text, proposed, _SENTENCES)


def judge_text(text: str, proposed: Sequence[Replacement], purpose: Purpose) -> list[Verdict]:
    """Any other text file may be a program's input, so no change to it counts as a safe fix."""
    if purpose.safe_only:
        return [UNSAFE for _ in proposed]
    return _in_sentences(text, proposed, _SENTENCES)


def judge_commit_message(
    text: str, proposed: Sequence[Replacement], purpose: Purpose
) -> list[Verdict]:
    """Judge a commit message. No program reads it for fields, so one word counts as a sentence."""
    protected = (*_parts_read_by_git(text), *_SENTENCES.protected)
    rule = Rule("git would read the line differently", r"^#|^---", protected)
    return _in_sentences(text, proposed, rule, min_words=1)


def lines_read_by_git(message: str) -> set[str]:
    """The lines of a commit message that are not the author's to reword, such as trailers."""
    found = regex(either(*(pattern for pattern, _ in _parts_read_by_git(message)))).findall(message)
    return {line for part in found for line in part.split("\n")}


def _parts_read_by_git(message: str) -> tuple[tuple[str, str], ...]:
    """Git drops `#` lines only after an editor, so it stores the `## Summary` of a `-m`.

    The template that it gives an editor has a line with a bare `#`, or the scissors.
    """
    has_template = regex(either(r"^#$", _SCISSORS)).search(message)
    return (*_READ_BY_GIT, _DROPPED_BY_GIT) if has_template else _READ_BY_GIT


def judge_fragment(text: str, proposed: Sequence[Replacement], purpose: Purpose) -> list[Verdict]:
    """Judge part of a document. It may lie in a code fence, so no quote or operator is put in."""
    return _in_sentences(text, proposed, PLAIN.plus(r"^[ \t]*[-+]", _QUOTED_CODE))


def _in_sentences(
    text: str, proposed: Sequence[Replacement], rule: Rule, min_words: int = 2
) -> list[Verdict]:
    by_rule = rule.judge(text, 0, len(text), proposed)
    words = _words_around(text, proposed)
    return verdicts_from(
        proposed,
        (
            reason or ("" if count >= min_words else "it is not in a sentence")
            for reason, count in zip(by_rule, words, strict=True)
        ),
    )


def _words_around(text: str, proposed: Sequence[Replacement]) -> Iterator[int]:
    """How many words share each replacement's field, which tabs, bars, `=` or wide gaps end."""
    fields, end, count = regex(_FIELD).finditer(text), 0, 0
    for replacement in proposed:
        while end < replacement.end and (field := next(fields, None)):
            if (end := field.end()) >= replacement.end:
                parts = field[0].split()
                words = sum(bool(regex(r"[A-Za-z]").search(part)) for part in parts)
                numbers = sum(bool(regex(r"\d").match(part)) for part in parts)
                count = words
                if words and (numbers > 1 or parts[0] == "\N{BULLET}"):
                    count += 1  # "pages 3 to 5" and a list item of one word read as sentences.
        yield count
