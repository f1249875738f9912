"""Sample files, in which `~name` is a character that is converted and `^name` one that stays."""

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
    "back": ("\N{BOX DRAWINGS LIGHT DIAGONAL UPPER LEFT TO LOWER RIGHT}", "\\"),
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
_MARK = re.compile(rf"([~^])({'|'.join(CHARACTERS)})")


def sent(sample):
    return _MARK.sub(lambda mark: CHARACTERS[mark[2]][0], sample)


def written(sample):
    return _MARK.sub(lambda mark: CHARACTERS[mark[2]][mark[1] == "~"], sample)


def fix(host, name, text):
    return host.review(FileChange(host.root / name, "", text)).text


def parse(table):
    """Pairs of file name and sample. Each sample follows a line `== NAME`."""
    parts = re.split(r"(?m)^== (.+)\n", table)[1:]
    return list(zip(parts[::2], parts[1::2], strict=True))
