import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plainhook_suite._shared.shell import Redirect, read


def programs(text):
    script = read(text)
    assert script.parsed
    return [command.program for command in script.commands]


def test_a_command_has_its_words_source_assignments_and_redirections():
    text = "A='x y' /bin/Git \"a b\" 2>&1 c\\ d > 'out file'"
    _, command = read(f"ls && {text} # done").commands
    assert command.words == ("/bin/Git", "a b", "c d")
    assert (command.program, command.text, command.assignments) == ("git", text, ("A=x y",))
    assert command.redirects == (Redirect(">&", "1"), Redirect(">", "out file"))


@pytest.mark.parametrize(
    ("redirection", "writes"),
    [
        *((each, True) for each in ("> f", ">> f", "2> f", "&> f", ">| f", ">& f", "> 1", "> -")),
        *((each, False) for each in ("2>&1", ">&2", "2>&-", "< f", "<<< f")),
    ],
)
def test_a_redirection_says_whether_it_writes(redirection, writes):
    (command,) = read(f"a {redirection}").commands
    assert [each.writes for each in command.redirects] == [writes]


@pytest.mark.parametrize(
    "text", ["{ a; } > f", "(a) > f", "g() { a; } > f", "sh -c a > f", "> f", "[ -n x ] > f"]
)
def test_no_redirection_goes_unseen(text):
    assert read(text).commands[-1].redirects == (Redirect(">", "f"),)


def test_a_heredoc_is_input_and_part_of_the_source():
    cat, ls = read("cat <<'A' <<B; ls\n$(one)\nA\ntwo\nB\n").commands
    assert cat.redirects == (Redirect("<<", "$(one)\n"), Redirect("<<", "two\n"))
    assert (cat.text, ls.text) == ("cat <<'A' <<B\n$(one)\nA\ntwo\nB", "ls")


def test_only_what_follows_a_pipe_is_piped():
    commands = read("a | b $(c) && d | { e; sudo f; }; g").commands
    assert [each.program for each in commands if each.piped] == ["b", "e", "sudo", "f"]


def test_wrappers_are_listed_before_what_they_run():
    commands = read("sudo -u me env A=1 sh -c 'a; b' $(c)").commands
    assert [each.program for each in commands] == ["sudo", "env", "sh", "a", "b", "c"]
    assert [each.program for each in commands if not each.wrappers] == ["sudo", "c"]


def test_commands_are_found_wherever_they_would_run():
    assert programs('x=$(a) b <(c) "`d` `e`" <<E\n $(f) `g` \\`no\\`\nE') == [*"fgbacde"]


@pytest.mark.parametrize(
    ("word", "literal"),
    [
        *((each, True) for each in ("b", "'$b*'", '"b*"', "\\$b", "{}", "HEAD@{1}")),
        *((each, False) for each in ("$b", '"$b"', "`b`", "*.py", "{b,c}", "\"'$b'\"", "<(b)")),
    ],
)
def test_a_command_is_literal_unless_the_shell_would_expand_it(word, literal):
    assert read(f"a {word}").commands[0].literal == literal


@pytest.mark.parametrize(
    "text",
    ["a 'b", "if a; then b", "a $(b", "sh -c 'a \"'", "a <<E\n$(b\nE", "sudo " * 30, "a" * 300_000],
    ids=lambda text: text[:20],
)
def test_what_is_not_understood_is_reported(text):
    assert not read(text).parsed


def test_a_long_chain_is_read_to_its_end():
    assert programs("a && " * 1500 + "b")[-1] == "b"


WORDS = r"""a -f --x=y 'a;b' "a;b" "" a\;b \a a'b'"c" $'a\tb' == =~ = a=b {} a{b} @{1} a#b a$ '$x'
"a$" "\$x" 12 : ] ! if done \( } { "#" "it's" "a\b" \\ $""".split()  # noqa: SIM905
WORDS += ["'a\nb'", '"a\\\nb"', "a\\\nb", '" "', "\u732b\N{GRINNING FACE}"]
REDIRECTIONS = ["", "", " >/dev/null", " 2>&1", " 2>/dev/null x", " <<< a"]
SEPARATORS = [" ; ", "\n", " && ", " | ", " # it's\n", " |\n"]
COMPOUNDS = [
    "( @ )",
    "{ @\n}",
    "if :; then @\nfi",
    "x=$( @ )",
    ': "$( @ )"',
    "for i in 1; do\n@\ndone",
    "case a in a) @\n;; esac",
    "{ [[ a == a ]] && export A=1\n@\n}",
    "{ cat <<'E'; p a\np never\nE\n@\n}",
]
PROBE = r"""exec 3>&1 >/dev/null
p() { local IFS=$'\1'; local words="$*"; printf '%s\0' "${words//$'\n'/ }" >&3; }
"""

simple = st.builds(
    lambda words, redirection: " ".join(["p", *words]) + redirection,
    st.lists(st.sampled_from(WORDS), max_size=3),
    st.sampled_from(REDIRECTIONS),
)
scripts = st.recursive(
    simple,
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from(SEPARATORS), inner).map("".join),
        st.builds(lambda at, x: at.replace("@", x), st.sampled_from(COMPOUNDS), inner),
    ),
    max_leaves=8,
)


@settings(max_examples=100)
@given(scripts)
def test_the_words_are_those_that_real_bash_passes(text):
    done = subprocess.run(["bash", "-c", PROBE + text], input=b"", capture_output=True, check=True)
    script = read(text)
    probes = [each.words[1:] for each in script.commands if each.program == "p"]
    found = ["\1".join(words).replace("\n", " ") for words in probes]
    assert script.parsed
    assert sorted(found) == sorted(done.stdout.decode().split("\0")[:-1])
