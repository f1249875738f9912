"""Turns a call's pattern and constraints into a query, and explains why one finds nothing."""

import json
import re
from collections.abc import Mapping
from itertools import accumulate
from typing import Any, Self

import attrs

from plainhook_ast.engine import Engine, Query
from plainhook_ast.errors import AstError

VARIABLE = re.compile(r"\$\$\$[A-Z0-9_]*|\$\$?[A-Z_][A-Z0-9_]*")
WORD = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")

WILDCARD = "UNNAMED__"

_MAX_BYTES = 8192
_QUOTED = re.compile(r"""(["'`/])(?:\\.|(?!\1).)*\1""")
# On its own, `f(x)` is a type or a declaration in these grammars.
_CALL_CONTEXTS = {
    "c": "void f() {{ {}; }}",
    "go": "func f() {{ {} }}",
    "solidity": "contract C {{ function f() {{ {}; }} }}",
}
_ANY_CASE = ("css", "html", "php")
_GENERAL_HINT = (
    "A pattern is one whole piece of code, not text or a regex. "
    "$A stands for exactly one node and $$$A for any number, as in f($$$ARGS)."
)
_HINTS = {
    "c": "A statement needs its semicolon.",
    "css": "A declaration needs its semicolon, as in color: $VALUE;",
    "json": 'A pair needs its braces, as in {"name": $VALUE}.',
    "python": "For any function, annotated or not, leave out the colon: def $NAME($$$ARGS)",
    "typescript": "A function with a return type needs one in the pattern.",
}


def check_text(what: str, text: str) -> None:
    """Raise `AstError` if a pattern or replacement is too long or cannot be an argument."""
    if re.search(r"[\x00\ud800-\udfff]", text):
        raise AstError("INVALID_ARGUMENT", f"the {what} holds a NUL or a lone surrogate")
    if len(text.encode()) > _MAX_BYTES:
        raise AstError("INVALID_ARGUMENT", f"the {what} is longer than {_MAX_BYTES:,} bytes")


def is_wildcard(variable: str) -> bool:
    """Whether a variable matches without capturing, as `$_` and `$$$` do."""
    return variable.lstrip("$")[:1] in ("", "_")


def with_named_wildcards(pattern: str) -> str:
    """Give each wildcard a name, so that what it matches is known to be in the pattern."""

    def named(variable: re.Match[str]) -> str:
        signs = variable[0][: variable[0].count("$")]
        return f"{signs}{WILDCARD}{variable.start()}" if is_wildcard(variable[0]) else variable[0]

    return VARIABLE.sub(named, pattern)


def constraints_in(arguments: Mapping[str, Any]) -> str:
    """A call's `kind`, `inside`, `has` and `not` as an ast-grep rule in JSON, or ""."""
    given = {
        name: arguments[name] for name in ("kind", "inside", "has", "not") if arguments.get(name)
    }
    return json.dumps(_rule(given)) if given else ""


def _rule(given: Any) -> Any:
    """An ast-grep rule, in which a string is a pattern and `inside` and `has` look to any depth."""
    if not isinstance(given, dict):
        return {"pattern": given}
    rule = dict(given)
    for key, value in given.items():
        if key in ("inside", "has"):
            rule[key] = {"stopBy": "end", **_rule(value)}
        elif key in ("not", "follows", "precedes"):
            rule[key] = _rule(value)
        elif key in ("all", "any") and isinstance(value, list):
            rule[key] = [*map(_rule, value)]
    return rule


def hint(language: str) -> str:
    """Advice on writing patterns in a language."""
    return f"{_GENERAL_HINT} {_HINTS.get(language, '')}".strip()


@attrs.frozen
class Pattern:
    """A pattern that ast-grep has accepted. Build it with `Pattern.parsed`."""

    text: str
    query: Query
    malformed: bool
    """Whether the pattern has a syntax error. Some, like `class $A`, match even so."""
    words: tuple[bytes, ...]
    """What a file must hold to be worth parsing."""

    @classmethod
    async def parsed(cls, engine: Engine, language: str, wanted: Mapping[str, Any]) -> Self:
        """Check the `pattern` and constraints in `wanted`. Raises `AstError` if they are wrong."""
        check_text("pattern", text := wanted["pattern"])
        constraints = constraints_in(wanted)
        literal = "" if language in _ANY_CASE else VARIABLE.sub(" ", text)
        words = tuple({word.encode() for word in WORD.findall(literal)})
        queries = [Query(language, with_named_wildcards(text))]
        if language in _CALL_CONTEXTS and _is_call(text.strip()):
            wrapped = _CALL_CONTEXTS[language].format(queries[0].pattern.strip())
            queries.insert(0, Query(language, wrapped, "call_expression"))
        for query in queries:
            accepted, output = await engine.describe(query)
            if accepted:
                query = attrs.evolve(query, constraints=constraints)
                if constraints and (error := await engine.constraint_error(query)):
                    raise AstError("INVALID_ARGUMENT", f"a constraint is wrong: {error:.300}")
                has_error = re.search(r"^\s*ERROR\b|contains an ERROR", output, re.MULTILINE)
                unbalanced = _unbalanced(text) and _unbalanced(_QUOTED.sub("", text))
                return cls(text, query, bool(has_error) or unbalanced, words)
        cause = re.search(r"Caused by\n\W*(.*)", output)
        raise _parse_error(text, language, cause[1] if cause else output.strip())

    @property
    def for_generators(self) -> tuple[Query, str] | None:
        """In Python's grammar `f(x for x in y)` has no arguments, so `f($A)` needs a second query.

        It comes with the name of the variable, which captures the generator and its brackets.
        """
        call = re.fullmatch(r"([\w$.]+)\(\s*\$+(\w+)\s*\)", self.query.pattern.strip())
        if self.query.language != "python" or not call:
            return None
        callee = {"field": "function", "pattern": call[1]}
        generator = {"field": "arguments", "kind": "generator_expression", "pattern": f"${call[2]}"}
        own = json.loads(self.query.constraints or "{}")
        rule = {"all": [{"kind": "call"}, {"has": callee}, {"has": generator}]} | own
        return Query("python", "$_", constraints=json.dumps(rule)), call[2]

    def could_match(self, data: bytes) -> bool:
        """Whether a file holds every literal word: `foo($A)` cannot match without "foo"."""
        return all(word in data for word in self.words)

    def explain_no_match(self) -> None:
        """Raise `AstError` if the pattern is malformed. Call it when nothing matched."""
        if self.malformed:
            raise _parse_error(self.text, self.query.language, "It is incomplete or has an error.")


def _parse_error(text: str, language: str, cause: str) -> AstError:
    reason = f"{text!r:.200} is not a {language} pattern. {cause:.300} {hint(language)}"
    return AstError("PATTERN_PARSE_ERROR", reason)


def _unbalanced(text: str) -> bool:
    return any(text.count(left) != text.count(right) for left, right in ("()", "[]", "{}"))


def _is_call(text: str) -> bool:
    """Whether a pattern is one call: `a.f(g(x))` is, and `f(x).g(y)` is not."""
    call = re.fullmatch(r"[\w$.]+\((.*)\)", text, re.DOTALL)
    if not call:
        return False
    depths = accumulate({"(": 1, ")": -1}.get(each, 0) for each in _QUOTED.sub("", call[1]))
    return all(depth >= 0 for depth in depths)
