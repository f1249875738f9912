"""A search and a rewrite in every language, read back from disk."""

import pytest

# The extensions, a file with @ where the match is, a pattern, its replacement, and the match.
CALL = ("old($A)", "fresh($A)", "old(1)")
LANGUAGES = {
    "bash": (
        "sh bash bats cgi command env fcgi ksh tmux tool zsh",
        "if true; then\n  @\nfi\n",
        *("old $A", "fresh $A", "old 1"),
    ),
    "c": ("c h", "int main(void) {\n  return @;\n}\n", *CALL),
    "cpp": ("cpp cc hpp c++ hh cxx cu ino", "int main() {\n  auto x = @;\n}\n", *CALL),
    "csharp": ("cs", "class A {\n  int M() { return @; }\n}\n", *CALL),
    "css": ("css scss", "a {\n  @\n}\n", "old: $A;", "fresh: $A;", "old: 1;"),
    "elixir": ("ex exs", "defmodule A do\n  def m, do: @\nend\n", *CALL),
    "go": (
        "go",
        "package main\n\nfunc main() {\n\t@\n}\n",
        *("fmt.old($A)", "fmt.fresh($A)", "fmt.old(1)"),
    ),
    "haskell": ("hs", "main = print (@)\n", "old $A", "fresh $A", "old 1"),
    "html": (
        "html htm xhtml",
        "<p>@</p>\n",
        *("<old>$A</old>", "<fresh>$A</fresh>", "<old>1</old>"),
    ),
    "java": ("java", "class A {\n  int m() { return @; }\n}\n", *CALL),
    "javascript": ("js cjs mjs jsx", "const x = @;\n", *CALL),
    "json": ("json", "[@]\n", '{"old": $A}', '{"fresh": $A}', '{"old": 1}'),
    "kotlin": ("kt ktm kts", "fun main() {\n  val x = @\n}\n", *CALL),
    "lua": ("lua", "local x = 2\n@\n", *CALL),
    "nix": ("nix", "{ x = @; }\n", "old $A", "fresh $A", "old 1"),
    "php": ("php", "<?php\n$x = @;\n", *CALL),
    "python": ("py py3 pyi bzl bazel", "def m():\n    return @\n", *CALL),
    "ruby": ("rb rbw gemspec", "def m\n  @\nend\n", *CALL),
    "rust": ("rs", "fn main() {\n    let x = @;\n}\n", *CALL),
    "scala": ("scala sc sbt", "object A {\n  val x = @\n}\n", *CALL),
    "solidity": ("sol", "contract A {\n  function m() public { @; }\n}\n", *CALL),
    "swift": ("swift", "let x = @\n", *CALL),
    "typescript": ("ts cts mts", "const x: number = @;\n", *CALL),
    "tsx": ("tsx", "const x = <b>{@}</b>;\n", *CALL),
    "yaml": ("yaml yml", "top:\n  @\n  other: 2\n", "old: $A", "fresh: $A", "old: 1"),
}


@pytest.mark.parametrize("language", LANGUAGES)
def test_search_and_rewrite(project, language):
    extensions, frame, pattern, replacement, match = LANGUAGES[language]
    # A name in capitals is searched by the other of the two engines.
    names = [f"a.{each}" for each in extensions.split()] + [f"B.{extensions.split()[0].upper()}"]
    before = frame.replace("@", match)
    tree = project(dict.fromkeys([*names, "other.txt"], before))

    found = tree.search(pattern, language)
    assert not found.is_error, found.text
    assert [(m["file"], m["text"], m["captures"]) for m in found.metadata["matches"]] == [
        (name, match, {"A": "1"}) for name in sorted(names)
    ]

    assert tree.rewrite(pattern, replacement, language).metadata["warnings"] == []
    after = before.replace("old", "fresh").encode()
    assert tree.snapshot() == dict.fromkeys(names, after) | {"other.txt": before.encode()}


def test_another_language_is_refused_with_the_whole_list(project):
    listed = ", ".join(LANGUAGES)
    assert len(LANGUAGES) == 25
    assert project().search(language="cobol").text == (
        f"[UNSUPPORTED_LANGUAGE] 'cobol' is not one of {listed}"
    )
