"""Kinds of file that ast-grep has no grammar for, read with patterns.

A pattern can misread, so it only adds to the rule for files with no grammar.
A pattern for something that may be left open runs to the end, so that no search starts over.
"""

import tomllib
from collections.abc import Iterator
from functools import partial

from plainhook_ascii.syntax.grammars import CONTINUATION, directive
from plainhook_ascii.syntax.language import Kind, Language, Piece, by_pattern, throughout
from plainhook_ascii.syntax.roles import DATA, TEXT, Role, Site, in_config, in_sql
from plainhook_ascii.syntax.rules import (
    ECHOED,
    LITERAL,
    PLAIN,
    SUBSTITUTION,
    Rule,
    regex,
    untouched,
)
from plainhook_ascii.syntax.shell import in_shell

Choice = tuple[str, Kind]

_inexact = partial(Language, exact=False)
_KEY = untouched("it is part of a key")
_DOUBLE = r'"(?:[^"\\\n]|\\\r?(?s:.))*+"?'
_SINGLE = r"'(?:[^'\\\n]|\\.)*+'?"
_TRIPLE = r'"""(?:[^\\]|\\(?s:.))*?(?:"{3,5}|\\?\Z)' + r"|'''(?s:.*?)(?:'{3,5}|\Z)"
_BLOCK = r"/\*(?s:.*?)(?:\*/|\Z)"
_STRING: Choice = (f"({_TRIPLE}|{_DOUBLE}|{_SINGLE})", "string")
_HASH_LINE: Choice = (r"^[ \t]*(#.*)", "comment")

_lex_toml = by_pattern(
    (r"(#.*)", "comment"),
    (r"^[ \t]*(\[[^\n,#=]*\])[ \t]*(?=#|\r?$)", _KEY),
    (rf"({_TRIPLE}|{_DOUBLE}|'[^'\n]*+'?)", "string"),
)


def _toml(text: str) -> Iterator[Piece]:
    try:
        tomllib.loads(text)
    except (ValueError, RecursionError):
        yield 0, 0, "error"
    yield from _lex_toml(text)


def _in_ini(site: Site) -> Role:
    """Some readers take `#` or `;` for a comment, even in the middle of a value."""
    return Role(in_config(site).use, "" if site.opener else r"[#;]|\A[ \t]*[\[=:]")


def _in_catalog(site: Site) -> Role:
    keywords = regex(r"msg(?:id|ctxt|str)").findall(site.before)
    return TEXT if keywords[-1:] == ["msgstr"] else DATA


TOML = _inexact(_toml, in_config)
INI = _inexact(
    by_pattern(
        (r"^[ \t]*((?:[#;]|^!).*)", "comment"),
        (r"^[ \t]*(\[.*)", _KEY),
        (r"""^[^=:\n]*+[=:][ \t]*("[^"\n]*"|'[^'\n]*')(?=[ \t]*\r?$)""", "string"),
        (r"^[^=:\n]*+[=:][ \t]*(\S[^\r\n]*)", "bare"),
    ),
    _in_ini,
    line_tokens=rf"{CONTINUATION}|^[ \t]*[#;!]",
)
DOTENV = _inexact(
    by_pattern(
        (r"(?<!\S)(#.*)", "comment"),
        (r"""=[ \t]*("(?:[^"\\]|\\(?s:.))*+"?|'[^']*+'?)""", "string"),
        # A value with no space may be read by a shell, which a new space or bracket would upset.
        (r"=([^\s#]++(?: ++[^\s#]++)++)", "bare"),
        (r"=(\S+)", LITERAL),
    ),
    _in_ini,
    expansions=(SUBSTITUTION,),
)
GETTEXT = _inexact(
    by_pattern((r"^(#[~|:,].*)", _KEY), _HASH_LINE, (f"({_DOUBLE})", "string")),
    _in_catalog,
    line_tokens=rf"{CONTINUATION}|^#[~|:,.]",
)
PATH_LIST = _inexact(by_pattern((r"^(#.*)", "comment")), line_tokens=CONTINUATION)

_COMMANDS: tuple[Choice, ...] = (
    (rf"({_DOUBLE}|'(?:[^'\n]|(?<=\\)\n)*+'?)", "string"),
    (r"""(?<![\w/-])echo ([^"'\n|;&>#\\]+)(?=\r?$|[|;&>])""", ECHOED.plus(r"\A\s*-")),
    (r"(\\.)", LITERAL),
)
MAKE = _inexact(
    by_pattern(
        (r"^(define\s(?s:.*?)(?:^endef|\Z))", LITERAL),
        (r"(?<![^\s@])(#(?:\\\r?\n|.)*)", "comment"),
        (r"\$\((?:info|warning|error) ([^()\n]+)", PLAIN.plus(r"[(),]")),
        *_COMMANDS,
    ),
    in_shell,
    line_tokens=rf"{CONTINUATION}|\$",
    expansions=(SUBSTITUTION,),
)
DOCKERFILE = _inexact(
    by_pattern(
        _HASH_LINE,
        (r"""(<<-?["']?[A-Za-z_](?s:.*?)(?:^[A-Z_]+\r?$|\Z))""", LITERAL),
        *_COMMANDS,
    ),
    in_shell,
    line_tokens=rf"{CONTINUATION}|(?:syntax|escape|check) *=",
    directives=(directive(r"# *(?:syntax|escape|check) *=.*"),),
    expansions=(SUBSTITUTION,),
)

# PowerShell reads curly quotes as quotes, and a dash before a parameter as a hyphen.
_PS_DOUBLE, _PS_SINGLE = r'"\u201c-\u201e', r"'\u2018-\u201b"
POWERSHELL = _inexact(
    by_pattern(
        (r"(<#(?s:.*?)(?:#>|\Z)|(?<![^\s;(){}])#.*)", "comment"),
        (r"""(@"\r?\n(?s:.*?)(?:^"(?=@)|\Z)|@'\r?\n(?s:.*?)(?:^'(?=@)|\Z))""", "string"),
        (
            rf"([{_PS_DOUBLE}](?:\$\([^()]*+\)|[^{_PS_DOUBLE}`]|`(?s:.)|[{_PS_DOUBLE}]{{2}})*+.?"
            rf"|[{_PS_SINGLE}](?:[^{_PS_SINGLE}]|[{_PS_SINGLE}]{{2}})*+.?)",
            "string",
        ),
        (
            r"(?<= )([\u2013-\u2015])(?=[A-Za-z])",
            Rule("it would change a parameter", r"\A-?\Z(?<!-)|[^-\u2013-\u2015]"),
        ),
        (r"(`.)", LITERAL),
    ),
    directives=(directive(r"(?i:#requires).*"),),
    string_tokens=r"`.|[\u2018-\u201e]|\$\w+\?",
    expansions=((r"\$\((?:[^()]|\([^()]*+\))*+\)", SUBSTITUTION[1]),),
)
SQL = _inexact(
    by_pattern(
        (rf"(--.*|{_BLOCK})", "comment"),
        (r"('(?:[^']|'')*+'?)", "string"),
        (r'("[^"]*+"?|`[^`]*+`?)', _KEY),
    ),
    in_sql,
    directives=(directive(r"\A/\*[!+](?s:.*)"),),
)
SLASH_COMMENTS = _inexact(
    by_pattern((r"(url\([^()\n]*\))", LITERAL), (rf"(//.*|{_BLOCK})", "comment"), _STRING)
)
HASH_COMMENTS = _inexact(
    by_pattern(
        (r"^(=(?:pod|head\d|encoding)(?s:.*?)(?:^=cut|\Z))", PLAIN.plus(r"^=\w")),
        (r"(?<!\S)(#.*)", "comment"),
        _STRING,
    ),
    string_tokens=r"@\w",
)

UNKNOWN = throughout(PLAIN)
CSV = throughout(PLAIN.plus(r'(?:^|[,;\t])[ ]*["=@]|[,\t]|^\r?$'))
TEX = throughout(PLAIN.plus(r"\\[A-Za-z]+\[?|[_^~\[\]]"))
BRACKETED = throughout(PLAIN.plus(r"[()\[\]^]"))
DIFF = throughout(untouched("a diff must match its files"))
