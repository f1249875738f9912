import pytest

ON = {"keepTranslations": True}
DASH = "\N{EM DASH}"


def write(agent, path, content):
    return agent.before("write", path=path, content=content)["content"]


@pytest.mark.parametrize(
    "path",
    [
        "locales/en.md",
        "a/I18N/pt-BR/c.md",
        "lang/app.de.txt",
        "fr.po",
        "_locales/fr/a.md",
        "de.lproj/a.txt",
    ],
)
def test_translation_files_are_left_alone(make_agent, path):
    content = f"one {DASH} two\n"
    assert (
        write(make_agent({"keepTranslations": False, "syntax": False}), path, content)
        == "one - two\n"
    )
    assert write(make_agent({**ON, "syntax": False}), path, content) == content


@pytest.mark.parametrize(
    "path",
    ["lang/parser.md", "lang/go/a.md", "i18n/ui.md", "slang/a.md", "langchain/a.md", "locale.md"],
)
def test_only_whole_folders_inside_the_project_count(make_agent, tmp_path, path):
    (root := tmp_path / "i18n" / "project").mkdir(parents=True)
    assert write(make_agent(ON, root=root), str(root / path), f"a {DASH} b\n") == "a - b\n"


@pytest.mark.parametrize(
    "words",
    [
        "\u8bf7\u70b9\u51fb",
        "Click the \u4fdd\u5b58 button",
        "\u042d\u0442\u043e",
        "\u03ba\u03b1\u03b9 \u03c4\u03bf",
        "Cliquez sur R\xe9essayer",
        "Cliquez sur Re\u0301essayer",
        "Cliquez sur \xab\xa0OK\xa0\xbb",
        "\xc5bn filen for at se den",
        "Czy to dzia\u0142a",
        "\xbfVienes?",
    ],
    ids=ascii,
)
def test_a_line_in_another_language_keeps_its_punctuation(make_agent, words):
    content = f"a {DASH} b\r\n{words} {DASH} \u2026\r\nc {DASH} d"
    assert write(make_agent(ON), "a.md", content) == f"a - b\r\n{words} {DASH} \u2026\r\nc - d"


@pytest.mark.parametrize(
    "words",
    [
        "Set \u03b1 = 0.5, \u0394t = 3 \xb5s, 2\u03c0r",
        "Written by Jos\xe9 Garc\xeda",
        "Meet at the caf\xe9",
        "The na\xefve way",
        "A na\xefve r\xe9sum\xe9 parser",
        "Jos\xe9 de la Cruz",
        "x\u207f, 1\xba",
    ],
    ids=ascii,
)
def test_symbols_names_and_loanwords_do_not_make_a_line_foreign(make_agent, words):
    assert write(make_agent(ON), "a.md", f"{words} {DASH} ok\n") == f"{words} - ok\n"


def test_hidden_tags_are_not_protected(make_agent):
    agent = make_agent({"recommended": True})
    assert write(agent, "locales/a.md", f"\u8bf7{DASH}\U000e0061\n") == f"\u8bf7{DASH}\n"


def test_a_file_in_another_language_keeps_even_its_lines_without_an_accent(make_agent):
    content = f"Le four est tr\xe8s chaud.\n\nAttention {DASH} danger\n"
    assert write(make_agent(), "a.md", content) == content


def test_a_name_with_an_accent_is_no_other_language(make_agent):
    assert write(make_agent(), "a.md", f"Jos\xe9 said {DASH} great\n") == "Jos\xe9 said - great\n"


@pytest.mark.parametrize(("name", "mark"), [("a.py", "#"), ("a.js", "//"), ("a.yaml", "#")])
@pytest.mark.parametrize(("start", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_comments_are_judged_without_the_strings(make_agent, name, mark, start, line_end):
    russian = f"\u041f\u0440\u0438\u0432\u0435\u0442 {DASH} \u043c\u0438\u0440"
    lines = [f"{mark} Labels @ short", f'a = "{russian}"  {mark} greeting @ shown first', ""]
    content = start + line_end.join(lines)
    assert write(make_agent(), name, content.replace("@", DASH)) == content.replace("@", "-")
    translated = content.replace("Labels", russian).replace("@", DASH)
    assert write(make_agent(), name, translated) == translated
