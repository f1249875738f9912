"""Plain text may be a program's data, so only the marks inside a sentence change."""

from collections.abc import Iterator, Sequence

from plainhook import Replacement
from plainhook_ascii.vetoes.syntax.language import Purpose, Verdict, by_reasons
from plainhook_ascii.vetoes.syntax.rules import PLAIN, PROSE, UNSAFE, Rule, either, regex

_FIELD = r"(?:[^\s|=]++| (?! ))++"
_QUOTED_CODE = (r"`[^`\n]++`", "it is part of the code")
_SENTENCES = PROSE.plus("", _QUOTED_CODE)
_COMMIT_MESSAGE = Rule(
    "git would read the line differently",
    r"^#|^---",
    (
        (r"\A(?:fixup|squash|amend)! .*", "git finds the commit to amend by its subject"),
        (
            either(r"\n\n(?:[\w-]++: .*+\n?(?:[ \t].*+\n?)*+)++(?=\s*+(?:\Z|^#))", r"^\w+-by: .*"),
            "it is part of a trailer",
        ),
        (r"^# -+ >8 -+$(?s:.*)|^#.*", "git drops it"),
        *_SENTENCES.kept,
    ),
)


def judge_readme(text: str, proposed: Sequence[Replacement], purpose: Purpose) -> list[Verdict]:
    return _in_sentences(text, proposed, _SENTENCES)


def judge_text(text: str, proposed: Sequence[Replacement], purpose: Purpose) -> list[Verdict]:
    if purpose.safe_only:
        return [UNSAFE for _ in proposed]
    return _in_sentences(text, proposed, _SENTENCES)


def judge_commit_message(
    text: str, proposed: Sequence[Replacement], purpose: Purpose
) -> list[Verdict]:
    """No program reads a message for its fields, so one word will do for a sentence."""
    return _in_sentences(text, proposed, _COMMIT_MESSAGE, least_words=1)


def judge_fragment(text: str, proposed: Sequence[Replacement], purpose: Purpose) -> list[Verdict]:
    """It may lie in a code fence, so no quote or operator is put in."""
    return _in_sentences(text, proposed, PLAIN.plus(r"^[ \t]*[-+]", _QUOTED_CODE))


def _in_sentences(
    text: str, proposed: Sequence[Replacement], rule: Rule, least_words: int = 2
) -> list[Verdict]:
    by_rule = rule.judge(text, 0, len(text), proposed)
    words = _words_around(text, proposed)
    return by_reasons(
        proposed,
        (
            reason or ("" if count >= least_words else "it is not in a sentence")
            for reason, count in zip(by_rule, words, strict=True)
        ),
    )


def _words_around(text: str, proposed: Sequence[Replacement]) -> Iterator[int]:
    """The words in each replacement's field. Beside words, numbers or a bullet are one more."""
    fields, end, count = regex(_FIELD).finditer(text), 0, 0
    for replacement in proposed:
        while end < replacement.end and (field := next(fields, None)):
            if (end := field.end()) >= replacement.end:
                parts = field[0].split()
                words = sum(bool(regex(r"[A-Za-z]").search(part)) for part in parts)
                numbers = sum(bool(regex(r"\d").match(part)) for part in parts)
                count = words + (words > 0 and (numbers > 1 or parts[0] == "\N{BULLET}"))
        yield count
