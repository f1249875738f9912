"""Under `strict`, what the model introduces is substituted, escaped or refused."""

import json

import pytest

from plainhook import FileChange, OptionsError, Refused
from support.workbench import Project, Workbench

STRICT = {"strict": True}


@pytest.fixture
def bench(make_host):
    return lambda name, text=None, **options: Workbench(make_host(STRICT | options), text, name)


def test_write_edit_and_patch_are_substituted_and_escaped(bench):
    file = bench("a.py")
    assert file.write('# a → b\nK = {"→": 1}\n') == '# a -> b\nK = {"\\u2192": 1}\n'
    assert file.edit("1}", '1, "°": 2}').endswith('1, "\\u00b0": 2}\n')
    assert file.patch("@@", " # a -> b", '+J = "🚀"').startswith('# a -> b\nJ = "\\U0001f680"\n')


def test_the_model_is_told_what_was_escaped(make_host):
    told = Project(make_host(STRICT)).call("write", path="a.py", content='K = {"→": 1}\n')
    assert told.startswith("Done.\n[plainhook] Escaped U+2192 RIGHTWARDS ARROW as \\u2192.")
    assert "Left" not in told


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.py", 'K = {"°": ONE, "→": "🚀"}  # in → out'),
        ("a.py", 'K = {"°": ONE}'),
        ("a.json", '["°🚀", "ONE"]'),
        ("a.rs", 'const K: (&str, u8) = ("°", ONE);'),
        ("a.css", 'a { content: "°" ONE }'),
        ("a.html", "<p>20° ONE</p>"),
        ("a.ps1", '$k = @{ "°🚀" = ONE }'),
    ],
)
def test_the_model_may_quote_the_characters_that_it_sent(bench, name, line):
    file, changed = bench(name), line.replace("ONE", "TWO")
    written = file.write(f"{line}\n")
    assert file.edit(line, changed) == written.replace("ONE", "TWO")
    assert file.patch("@@", f"-{changed}", f"+{line}") == written


def test_an_escape_is_not_carried_into_quotes_that_would_not_read_it(bench):
    file = bench("a.py")
    file.write('K = {"°": 1}\n')
    with pytest.raises(Refused, match="no escapes"):
        file.edit('{"°": 1}', r'{r"°\d": 1}')


def notebook(*sources, kind="code", language="python"):
    cells = [{"cell_type": kind, "source": each.splitlines(keepends=True)} for each in sources]
    metadata = {"kernelspec": {"language": language}}
    return json.dumps({"cells": cells, "metadata": metadata}, ensure_ascii=False, indent=1)


def test_a_notebooks_cells_get_pythons_escapes_and_keep_their_values(bench):
    sources = ['K = {"5°": "\\\\é\\t"}  # in → out\n', 'J = {f"""\n"🚀"\t{K}""": 1}']
    written = bench("a.ipynb", keepTranslations=False).write(notebook("%time 1", *sources))
    code = "".join(line for cell in json.loads(written)["cells"][1:] for line in cell["source"])
    sent, got = {}, {}
    exec("".join(sources), {}, sent)
    exec(code, {}, got)
    assert (code.isascii(), got) == (True, sent)


@pytest.mark.parametrize(
    "text",
    [
        notebook('!echo "5°"'),
        notebook('out = %sx echo "5°"'),
        notebook('%%bash\necho "5°"'),
        notebook('x = r"5°"'),
        notebook('x = "5°"', kind="markdown"),
        notebook('x = "5°"', language="R"),
    ],
)
def test_what_python_does_not_read_in_a_notebook_is_refused(bench, text):
    with pytest.raises(Refused, match="DEGREE SIGN"):
        bench("a.ipynb").write(text)


def test_heredocs_and_commit_messages(make_host):
    project = Project(make_host(STRICT))
    for delimiter in ("END", "'END'"):
        command = f"cat > a.py <<{delimiter}\nprint(ascii({{'°': 1}}))\nEND\npython a.py"
        assert project.call("shell", command=command).startswith("{'\\xb0': 1}\n")
        assert project["a.py"] == "print(ascii({'\\u00b0': 1}))\n"
    with pytest.raises(Refused, match=r"a\.md:1 .*\nCOMMIT_EDITMSG:1 .*DEGREE"):
        project.call("shell", command="cat > a.md <<E\n5°\nE\ngit commit -am 'Turn 90°'")


def test_a_refusal_names_each_place_with_look_alikes_and_invisibles(bench):
    with pytest.raises(Refused) as refusal:
        bench("src/a.py", invisibles=False).write('pаss_ = 1\nok = "é"\n# a\u202eb, 5°\n')
    assert str(refusal.value).splitlines()[1:] == [
        'src/a.py:1 "p<U+0430>ss_ = 1": U+0430 CYRILLIC SMALL LETTER A'
        " (looks like 'a'; a name or other code has no escapes)",
        'src/a.py:3 "# a<U+202E>b, 5<U+00B0>": U+202E RIGHT-TO-LEFT OVERRIDE'
        " (invisible; a comment has no escapes); U+00B0 DEGREE SIGN (a comment has no escapes)",
    ]


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("a.bat", "echo one → two\n", "it would be syntax"),
        ("a.md", "# Wash — dry\n\n[Top](#wash--dry)\n", "a link uses the heading's anchor"),
    ],
)
def test_a_refusal_warns_of_what_the_obvious_ascii_would_break(bench, name, text, reason):
    with pytest.raises(Refused, match=f"(?s)ask the user.*not substituted, since {reason}"):
        bench(name).write(text)


def test_an_edit_of_typography_alone_is_no_way_round(bench):
    with pytest.raises(Refused, match="EM DASH"):
        bench("a.md", "One - two.\n").edit("One - two", "One — two")


@pytest.mark.parametrize("old", [b"caf\xe9 = 1\n", "a = 1\n".encode("utf-16")])
def test_a_file_that_cannot_be_examined_is_no_way_round(bench, old):
    with pytest.raises(Refused, match="DEGREE SIGN"):
        bench("a.py", old).prepare("edit", oldString="1", newString='"°"')


@pytest.mark.parametrize("options", [{"write": False}, {"syntax": False, "seen": False}])
def test_it_needs_no_other_plugin(bench, options):
    assert bench("a.json", **options).write('["é"]') == '["\\u00e9"]'


@pytest.mark.parametrize(
    "broken",
    ["writes.writer.review_edits", "vetoes.ascii_only._escape", "vetoes.ascii_only.allowed_by"],
)
def test_it_fails_closed(bench, monkeypatch, broken):
    calls = []

    def fail(*arguments, **keywords):
        calls.append(arguments)
        if len(calls) > broken.endswith("allowed_by"):  # Its first call checks the options.
            raise RuntimeError

    monkeypatch.setattr(f"plainhook_ascii.{broken}", fail)
    with pytest.raises(Refused):
        bench("a.md").write("5°\n")
    assert calls


def test_old_characters_stay_and_license_no_new_one(bench):
    file = bench("a.py", '# 5° warm\nA = "é"\n', seen=False)
    assert file.write('# 5° warmer\nA = "é"\nB = "é"\n') == '# 5° warmer\nA = "é"\nB = "\\u00e9"\n'
    with pytest.raises(Refused, match=r"a\.py:4 "):
        file.write(file.text + "# or 7° outside\n")


def test_an_excluded_path_is_spared(bench):
    assert bench("de/a.md", exclude=["de"]).write("Größe — 5°\n") == "Größe — 5°\n"


def test_shown_words_and_phrases_are_spared_wherever_they_go(make_host):
    project = Project(make_host(STRICT), {"a.py": "größe = 1  # at 20 °C or so\n"})
    text = "from a import größe\nprint(größe * 2)  # measured at 20 °C or so\n"
    with pytest.raises(Refused):
        project.call("write", path="b.py", content=text)
    project.call("read", path="a.py")
    project.call("write", path="b.py", content=text)
    assert project["b.py"] == text
    with pytest.raises(Refused, match="DEGREE"):
        project.call("write", path="c.py", content="# turn by 90° first\n")


def test_one_folder_can_be_strict(make_host):
    options = {"overrides": [{"files": ["src"], "strict": True}]}
    project = Project(make_host(options), {"src/a.py": "größe = 1\n"})
    project.call("write", path="b.py", content="größe += 1\n")
    with pytest.raises(Refused):
        project.call("write", path="src/b.py", content="größe += 1\n")
    project.call("read", path="src/a.py")
    project.call("write", path="src/b.py", content="größe += len('°')\n")
    assert project["src/b.py"] == "größe += len('\\u00b0')\n"


def test_the_models_own_string_is_not_spared_once_a_program_prints_it(make_host):
    project = Project(make_host(STRICT))
    project.call("write", path="a.py", content='print("The café is at 20° now")\n')
    assert "café is at 20°" in project.call("shell", command="python -X utf8 a.py")
    project.call("write", path="b.py", content='assert out == "The café is at 20° now"\n')
    assert project["b.py"] == 'assert out == "The caf\\u00e9 is at 20\\u00b0 now"\n'


def test_an_edit_on_another_machine_is_refused_since_its_place_is_unknown(make_agent):
    agent = make_agent(STRICT)
    agent.host.agent_host.local_files = False
    assert agent.before("write", path="a.py", content='"é"')["content"] == '"\\u00e9"'
    with pytest.raises(Refused):
        agent.before("edit", path="a.py", oldString='"a"', newString='"ü"')


@pytest.mark.parametrize(
    ("allow", "stays"),
    [
        (["é", "°→"], "é°→"),
        (["U+00B0"], "°"),
        (["U+0370-U+03FF", "à..ÿ"], "éλ"),
        (["cyrillic", "Han"], "я漢。\u0301"),
        (["letters"], "éλя漢\u0301"),
    ],
)
def test_allow(make_host, allow, stays):
    host = make_host({"asciiOnly": {"allow": allow}, "keepTranslations": False})
    text = "é ° → λ я 漢 。 e\u0301 𝐚 \u3164"
    review = host.review(FileChange("a.md", "", text))
    gone = {each.position for each in review.refusals} | {r.start for r in review.replacements}
    left = [c for at, c in enumerate(text) if at not in gone and not c.isascii()]
    assert "".join(left) == stays


@pytest.mark.parametrize("entry", ["", "Klingon", "U+00FF-U+00C0", "U+110000", "é,ü", "a}|\\p{L"])
def test_a_bad_allow_entry_is_an_error(make_host, entry):
    with pytest.raises(OptionsError, match="allow: "):
        make_host({"asciiOnly": {"allow": [entry]}})
