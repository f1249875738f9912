"""What a search finds, how it says so, and which files it looks in."""

import os
import re

import pytest

from support import EVERY_RESULT

DASH, ARROW, SMILE = "\N{EM DASH}", "\N{RIGHTWARDS ARROW}", "\N{GRINNING FACE}"


def test_a_match_has_its_place_context_and_captures(project):
    tree = project({"a.py": "# f(0)\nx = f(1,\n      2)\ny = 'f(3)'\nz = 4\n"})
    result = tree.search("f($$$ARGS)")
    assert result.text == (
        "Found 1 match in 1 file.\n\na.py\n  2:5-3:9 [bytes 11..24]\n"
        "    1 | # f(0)\n  > 2 | x = f(1,\n  > 3 |       2)\n    4 | y = 'f(3)'"
    )
    assert result.metadata["matches"][0]["captures"] == {"ARGS": "1,\n      2"}
    assert "# f(0)" not in tree.search("f($$$)", contextLines=0).text


@pytest.mark.parametrize("name", ["a.py", "A.PY"])
def test_columns_count_characters_and_offsets_count_bytes(project, name):
    data = f"\ufeffx = '{SMILE}'; f(1)\r\nf(2)".encode()
    ranges = [match["range"] for match in project({name: data}).search().metadata["matches"]]
    assert [tuple(each["start"].values()) for each in ranges] == [(1, 10), (2, 1)]
    assert [data[slice(*each["byteOffset"].values())] for each in ranges] == [b"f(1)", b"f(2)"]


def test_the_first_matches_are_shown_in_order_and_the_rest_are_announced(project):
    files = {f"{number:02}.py": "f(1)\nf(2)\n" for number in range(30)}
    tree = project(files, {"limits": {"maxSearchResults": 3}})
    result = tree.search()
    assert [match["file"] for match in result.metadata["matches"]] == ["00.py", "00.py", "01.py"]
    assert result.metadata["truncated"]
    assert "There are more" in result.text
    assert not tree.search(maxResults=60).metadata["truncated"]


def test_no_match_is_a_success_with_a_hint(project):
    tree = project({"a.py": "def f(x) -> int:\n    return x\n"})
    result = tree.search("def $F($$$A):\n    $$$BODY")
    assert not result.is_error
    assert "Found 0 matches.\nHint:" in result.text
    assert tree.found(result.text.rpartition("colon: ")[2]) == ["a.py"]
    assert "No rust file (.rs) is in scope" in tree.search(language="rust").text


@pytest.mark.parametrize("language", ["python", "javascript", "go"])
@pytest.mark.parametrize("pattern", ["f($A", "f(.*)+\\w", "$$$A", " ", "f(1)\ng(2)"])
def test_a_malformed_pattern_is_an_error(project, language, pattern):
    tree = project({"a.py": "h(1)\n", "a.js": "h(1)\n", "a.go": "package a\n"})
    assert tree.search(pattern, language).text.startswith("[PATTERN_PARSE_ERROR]")


@pytest.mark.parametrize(
    "arguments",
    [
        {"pattern": ""},
        {"pattern": "\xe9" * 4097},
        {"pattern": "f(\0)"},
        {"paths": []},
        {"paths": ["."] * 33},
        {"include": ["!a.py"]},
        {"exclude": [""]},
        {"contextLines": 9},
        {"maxResults": 201},
        {"regex": True},
    ],
    ids=lambda arguments: f"{arguments!a:.30}",
)
def test_arguments_past_their_bounds_are_refused(project, arguments):
    assert project().search(**arguments).text.startswith("[INVALID_ARGUMENT]")


def test_patterns_and_names_stay_text(project):
    names = ["--json.py", "a b;$(touch x).py", "caf\xe9.py"]
    tree = project(dict.fromkeys(names, "y = --x\n"))
    assert tree.found("--x") == names
    assert list(tree.snapshot()) == names


def test_skipped_files_are_named(project):
    files = {"a.py": "f(1)", "latin.py": b"f('\xe9')", "big.py": "#" * (5 * 2**20 + 1)}
    result = project(files).search()
    assert result.metadata["totalSeen"] == 1
    for warning in ("latin.py is not UTF-8", "big.py is larger than 5 MiB"):
        assert f"Warning: skipped: {warning}" in result.text


def test_a_file_that_the_executable_passes_over_is_searched(project):
    tree = project({"long.py": ("#" * 15 + "\n") * 200_001 + "f(1)\n"})
    assert "> 200002 | f(1)" in tree.search().text


def test_output_is_bounded_and_holds_no_control_character(project):
    minified = "".join(f"f({number});" for number in range(5000)) + "g('\x1b[2J');"
    tree = project({"a.js": minified} | {f"{n}.js": b"\xff" for n in range(30)})
    common = tree.search(language="javascript")
    assert len(common.text) < 30_000
    assert len(common.metadata["warnings"]) == 20
    assert "f(4999);g('\\x1b[2J');" in tree.search("g($A)", "javascript").text


def test_a_large_minified_file_is_searched_in_pieces_or_named(project):
    # The limit of 350,000 tokens falls inside a statement, and inside a string that holds a match.
    padding = "." * 1000
    code = f"if(a)b('\xe9{padding}f(0){padding}');else f(1);" * 190
    tree = project({"a.js": code, "whole.js": f"(()=>{{{code}}})()"})
    result = tree.search(language="javascript", maxResults=200)
    starts = [match["range"]["byteOffset"]["start"] for match in result.metadata["matches"]]
    assert starts == [found.start() for found in re.finditer(rb"f\(1\)", code.encode())]
    assert result.metadata["warnings"] == ["skipped: whole.js is minified, and too large to search"]
    assert tree.preview(language="javascript").text.startswith("[LIMIT_EXCEEDED] a.js is minified")


def test_text_for_the_model_stops_at_a_mebibyte(project):
    text = (
        project({"a.py": f"f('{'x' * 390}')\n" * 300}).search(maxResults=200, contextLines=8).text
    )
    assert len(text.encode()) <= 2**20
    assert "[cut: the output is limited to 1 MiB]" in text


def test_globs(project):
    names = ["a.py", "src/b.py", "src/deep/c.pyi", "src/gen/d.py"]
    tree = project(dict.fromkeys(names, "f(1)"))
    assert tree.found(include=["src/**/*.{py,pyi}"]) == names[1:]
    assert tree.found(include=["*.pyi"]) == ["src/deep/c.pyi"]
    assert tree.found(exclude=["gen"]) == names[:3]
    assert tree.found(paths=["src/gen/d.py"], exclude=["src/gen/"]) == []
    assert tree.found(paths=["./src/", "src/b.py"]) == names[1:]


def test_ignore_rules(project):
    ignored = [".hidden/a.py", "build/keep.py", "local.py", "src/made.py", "src/old.py"]
    rules = {
        ".gitignore": "\ufeffbuild/\r\n!build/keep.py\r\n*_gen.py\r\n",
        ".git/info/exclude": "local.py",
        "src/.gitignore": "/made.py\n!wanted_gen.py\n",
        "src/.ignore": "old.py",
    }
    shown = ["made.py", "src/wanted_gen.py"]
    everything = sorted([*ignored, *shown])
    tree = project(dict.fromkeys([*everything, ".git/hook.py"], "f(1)") | rules)
    assert tree.found() == tree.found(include=["*.py"]) == shown
    assert tree.found(paths=["src"]) == shown[1:]
    assert tree.found(paths=["build/keep.py"]) == ["build/keep.py"]
    assert project(ast={"respectGitignore": False}).found() == everything
    allowing = project(ast={"allowIgnoredFiles": True})
    assert allowing.found() == shown
    assert allowing.found(include=["*.py"]) == everything


def test_past_ten_thousand_files_search_says_so_and_replace_fails(project):
    tree = project({"a.py": "f(1)", "empty.py": "", "z.py": "f(2)"})
    for number in range(9998):
        os.link(tree.root / "empty.py", tree.root / f"empty{number}.py")
    result = tree.search()
    assert (result.metadata["totalSeen"], result.metadata["truncated"]) == (1, True)
    assert "only its first 10,000 files" in result.text
    assert tree.preview().text.startswith("[LIMIT_EXCEEDED]")


def test_a_pattern_quoted_from_a_rewritten_read_finds_the_real_code(project, make_agent):
    real = f'log("a {DASH} b {ARROW} c", "{SMILE}")'
    text = f'# {DASH * 3} \N{LEFT DOUBLE QUOTATION MARK}\n{real}\nlog("other {DASH}", 2)\n'
    tree = project({"a.py": text}, options=EVERY_RESULT)
    read = make_agent(EVERY_RESULT).after("read", text, path="a.py")
    quoted = read.splitlines()[1].partition(",")[0]
    assert quoted.isascii()
    tree.write({"a.py": f"{text}{quoted}, 3)\n"})

    result = tree.search(f"{quoted}, $B)")
    assert [(m["text"], m["captures"]["B"]) for m in result.metadata["matches"]] == [
        (real, f'"{SMILE}"'),
        (f"{quoted}, 3)", "3"),
    ]
    assert f"> 2 | {real}" in result.text
    assert result.text.count("reads show this as ASCII") == 1

    preview = tree.rewrite(f"{quoted}, $B)", "log($B)")
    assert "a.py:2 is left alone" in preview.text
    assert real in preview.text
    assert tree.read("a.py") == f"{text}log(3)\n"


@pytest.mark.parametrize("results", [False, {"skipTools": ["read"]}])
def test_where_reads_are_raw_only_the_real_spelling_matches(project, results):
    real = f'f("a {DASH} b")'
    tree = project({"a.py": real}, options={"results": results})
    assert tree.found(tree.host.rewrite(real)) == []
    assert tree.found(real) == ["a.py"]
