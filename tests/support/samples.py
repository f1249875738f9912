"""Sample files, in which `~name` is a character that is converted and `^name` one that stays.

A character that stays in one string of a file stays in all. So that one sample can show both,
`^name` is a look-alike with the same value where there is one. `=name` stays and is no look-alike.
"""

import re

from plainhook import FileChange

CHARACTERS = {
    "dash": ("\N{EM DASH}", "-"),
    "minus": ("\N{MINUS SIGN}", "-"),
    "arrow": ("\N{RIGHTWARDS ARROW}", ">"),
    "left": ("\N{LEFTWARDS ARROW}", "<"),
    "lq": ("\N{LEFT DOUBLE QUOTATION MARK}", '"'),
    "rq": ("\N{RIGHT DOUBLE QUOTATION MARK}", '"'),
    "lsq": ("\N{LEFT SINGLE QUOTATION MARK}", "'"),
    "apos": ("\N{RIGHT SINGLE QUOTATION MARK}", "'"),
    "dots": ("\N{HORIZONTAL ELLIPSIS}", "..."),
    "star": ("\N{BULLET}", "*"),
    "check": ("\N{CHECK MARK}", "v"),
    "slash": ("\N{DIVISION SIGN}", "/"),
    "back": ("\N{SET MINUS}", "\\"),
    "line": ("\N{BOX DRAWINGS LIGHT HORIZONTAL}", "-"),
    "rule": ("\N{BOX DRAWINGS LIGHT HORIZONTAL}" * 4, "----"),
    "bar": ("\N{BOX DRAWINGS LIGHT VERTICAL}", "|"),
    "hash": ("\N{BLACK SQUARE}", "#"),
    "bang": ("\N{INVERTED EXCLAMATION MARK}", "!"),
    "ask": ("\N{INVERTED QUESTION MARK}", "?"),
    "colon": ("\N{TWO DOT PUNCTUATION}", ":"),
    "comma": ("\N{APL FUNCTIONAL SYMBOL COMMA BAR}", ","),
    "open": ("\N{LEFT SQUARE BRACKET WITH QUILL}", "["),
    "close": ("\N{RIGHT SQUARE BRACKET WITH QUILL}", "]"),
    "paren": ("\N{RIGHT HALF BLACK CIRCLE}", ")"),
    "brace": ("\N{RIGHT CURLY BRACKET UPPER HOOK}", "}"),
    "nbsp": ("\N{NO-BREAK SPACE}", " "),
    # These need `recommended`.
    "zw": ("\N{ZERO WIDTH SPACE}", ""),
    "rocket": ("\N{ROCKET} ", ""),
    "ok": ("\N{WHITE HEAVY CHECK MARK}", "[OK]"),
}
LOOK_ALIKES = {
    "dash": "\N{EN DASH}",
    "arrow": "\N{RIGHTWARDS DOUBLE ARROW}",
    "check": "\N{HEAVY CHECK MARK}",
    "line": "\N{BOX DRAWINGS HEAVY HORIZONTAL}",
    "rule": "\N{BOX DRAWINGS HEAVY HORIZONTAL}" * 4,
    "colon": "\N{RATIO}",
    "ok": "\N{CROSS MARK}",
    "rocket": "\N{FIRE} ",
}
_MARK = re.compile(rf"([~^]|=(?=dash))({'|'.join(CHARACTERS)})")


def _as_sent(mark):
    return (mark[1] == "^" and LOOK_ALIKES.get(mark[2])) or CHARACTERS[mark[2]][0]


def sent(sample):
    return _MARK.sub(_as_sent, sample)


def written(sample):
    return _MARK.sub(lambda m: CHARACTERS[m[2]][1] if m[1] == "~" else _as_sent(m), sample)


def fix(host, name, text):
    return host.review(FileChange(host.root / name, "", text)).text


def parse(table):
    """Pairs of file name and sample. Each sample follows a line `== NAME`."""
    parts = re.split(r"(?m)^== (.+)\n", table)[1:]
    return list(zip(parts[::2], parts[1::2], strict=True))
