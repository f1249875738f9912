"""`shell` substitutes in messages and in heredocs that make a file. Real bash is the judge."""

import os
import re
import shlex
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plainhook import Refused
from support.workbench import Project

RECOMMENDED = {"recommended": True}
# Stand-ins for the programs, which print each word that they get and then their input.
RECORDERS = (
    "x=X; "
    + "".join(
        f'{name}() {{ printf "%s\\0" {name} "$@"; cat; printf "\\0"; }}; '
        for name in ("git", "gh", "glab", "apply_patch")
    )
    + "export x; export -f git gh glab apply_patch"
)
AWKWARD_VALUES = {
    "\u2460": "'",
    "\u2461": '"',
    "\u2462": "\\",
    "\u2463": "$x",
    "\u2464": "`echo run`",
    "\u2465": "(echo run)",
    "\u2466": "name",
    "\u2467": "",
    "\u2468": " ; echo run * #",
    "\u2469": "1",
}
UNGUARDED = dict.fromkeys(("syntax", "seen", "readable", "keepTranslations"), False)


@pytest.fixture
def awkward(make_agent):
    """Substitutes every character by a value that means something to the shell."""
    return make_agent({"shell": True, "map": AWKWARD_VALUES, **UNGUARDED})


def words_of(command, folder):
    done = subprocess.run(
        ["bash", "-c", f"{RECORDERS}\n{command}"],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=60,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split("\0")


def patches(opener, *pieces):
    lines = st.lists(made_of(*pieces).map("+a{}\n".format), max_size=3).map("".join)
    form = "apply_patch <<%s\n*** Begin Patch\n*** Add File: a.md\n{}*** End Patch\nEND"
    return lines.map((form % opener).format)


def made_of(*atoms):
    return st.lists(st.sampled_from([*AWKWARD_VALUES, "a", *atoms]), max_size=6).map("".join)


EXPANDING = ("$x", "${x}", "$(echo 'e)')", "`echo e`", "$((1<<1))", "$ ", "$\u2465", "\\\u2461")
EXPANDING += (r"\$", r"\\", r"\`", r"\n", "\\\n", " ", "\n", "'", "#", "(")
LITERAL_LINES = made_of("$x", "\\", "`", "'", '"', "\n", " ", ")", "\n\ta").map("a{}\n".format)
HEREDOCS = st.one_of(
    st.builds("<<{}\n{}END".format, st.sampled_from(["'END'", ' "END"', r"\END"]), LITERAL_LINES),
    LITERAL_LINES.map("<<-'END'\n\t{}\tEND".format),
    made_of(*EXPANDING, '"').map("<<END\na{}\nEND".format),
    made_of(*EXPANDING, "\n\ta").map("<<-END\n\ta{}a\n\tEND".format),
)
QUOTED_PARTS = st.one_of(
    made_of(r"\ ", r"\'", r"\"", r"\$", "\\\n", "=", "\\\u2460"),
    made_of("$x", "\\", '"', " ", "\n").map("'{}'".format),
    made_of(*EXPANDING, r"\"").map('"{}"'.format),
    made_of(r"\n", r"\'", r"\\", r"\x9", r"\7", "$x", '"').map("$'{}'".format),
    HEREDOCS.map('"$(cat {}\n)"'.format),
    made_of(r"\n", "%%", "$x", '"', " ").map("\"$(printf '{}a')\"".format),
    made_of(r"\n", "%%", "'", " ").map('"$(printf "{}a")"'.format),
    made_of(r"\n", "%", " ").map("\"$(printf '%s\\n' '{}' a)\"".format),
)
MESSAGES = st.lists(QUOTED_PARTS, min_size=1, max_size=3).map(lambda parts: "m" + "".join(parts))
KEPT = "kept\u2460"
COMMANDS = st.one_of(
    st.builds(
        str.replace,
        st.sampled_from(
            [
                f'git commit -m @ --author "{KEPT}" -- -m "{KEPT}"',
                f"git -C '{KEPT}' commit -am@ {KEPT}",
                f"echo {KEPT} && (git tag -a {KEPT} --message=@) # it's {KEPT}",
                f'exec 3>&1; url="$(gh pr create --title @ -l {KEPT} -b @ >&3)"',
                f"if true; then A={KEPT} glab mr create -b {KEPT} -d @ 2>&1; fi",
                f'text=@\ngit commit {KEPT} -m "$text"',
                f"gh api {KEPT} -f path={KEPT} -f body=@",
            ]
        ),
        st.just("@"),
        MESSAGES,
    ),
    HEREDOCS.map(f"git commit {KEPT} -F - {{}}\necho {KEPT}".format),
    LITERAL_LINES.map(f"IFS= read -rd '' B <<'END'\n{{}}END\ngh pr edit {KEPT} -b \"$B\"".format),
    made_of("$x", "'", "\n").map("IFS= read -d '' B <<END\na{}\nEND\ngh pr edit -b \"$B\"".format),
    # The stand-in would print the name of the file, so the test reads it.
    HEREDOCS.map(
        f'gh() {{{{ cat "$4"; printf "\\0$5"; }}}}; gh pr edit -F <(cat {{}}\n) {KEPT}'.format
    ),
    patches("'END'", "$x", r"\$", r"\\", "'", " "),
    patches("END", "$x", "'", " "),  # With an escape, such a patch stays as it is.
    patches("-END", "$x", "'", " "),
)


def in_double_quotes(script):
    return '"' + re.sub(r'[\\$`"]', r"\\\g<0>", script) + '"'


NESTED_COMMANDS = st.one_of(
    COMMANDS.map(shlex.quote).map("bash -c {}".format),
    COMMANDS.map(in_double_quotes).map("bash -o pipefail -c {} name".format),
    COMMANDS.map(in_double_quotes).map("eval {}".format).map(shlex.quote).map("bash -c {}".format),
    COMMANDS.map("bash <<'OUTER'\n{{ {}\n}} </dev/null\nOUTER".format),
)


@settings(max_examples=260)
@given(st.booleans().flatmap(lambda is_nested: NESTED_COMMANDS if is_nested else COMMANDS))
def test_a_rewritten_command_has_the_same_words_but_for_the_message(
    awkward, tmp_path, caplog, command
):
    rewritten = awkward.before("shell", command=command)["command"]
    table = str.maketrans(AWKWARD_VALUES)
    expected = [
        word if KEPT in word else word.translate(table) for word in words_of(command, tmp_path)
    ]
    assert words_of(rewritten, tmp_path) == expected
    assert rewritten.replace(KEPT, "").isascii()
    assert not caplog.records


@pytest.mark.parametrize(
    "command",
    [
        "git commit -m %s",
        "git -c user.name=a commit -qam %s",
        "/usr/bin/git merge --no-ff topic --message %s",
        "git notes append -m %s",
        "sudo -E -u deploy git commit -m %s",
        "env -u GH_TOKEN nice -n 5 gh pr comment 1 -b %s",
        "timeout 60 git tag -a v1 -m %s",
        'BODY=%s; gh pr create --body "${BODY}"',
        "git commit -F - <<< %s",
        "echo %s | git commit -F -",
        "printf '%%s\\n' Subject '' %s | git commit -F -",
        "body=$(printf '## Why\\n\\n%%s' %s); gh pr create -b \"$body\"",
        "gh -R a/b issue create -t %s",
        "gh pr create --body-file <(echo %s)",
        "gh pr create --body-file=<(printf '%%s\\n' %s)",
        "read -d '' B <<< %s; gh pr create -b \"$B\"",
        "gh api repos/a/b/issues -F body=@- <<< %s",
        "gh pr review 1 -cb %s",
        "gh pr merge 1 --squash --subject %s",
        "gh issue close 1 --comment %s",
        "gh release create v1 --notes %s",
        "gh api repos/a/b/issues -f title=%s",
        "glab mr note 1 -m %s",
        "glab issue create --description=%s",
        "for n in 1 2; do gh pr comment $n --body %s; done",
    ],
)
def test_each_kind_of_prose_is_substituted(make_agent, command):
    sent = command % "'It\u2019s done \u2014 at last'"
    plain = command % "'It'\\''s done - at last'"
    assert make_agent(RECOMMENDED).before("shell", command=sent) == {"command": plain}


@pytest.mark.parametrize(
    "command",
    [
        "git log --grep 'one \u2014 two' -m",
        "git commit --author 'one \u2014 two' 'one \u2014 two.md'",
        "git commit -m 'fixup! one \u2014 two'",
        "git commit -m Fix -m 'Fixes: one \u2014 two'",
        "git commit -m 'Explain `one \u2014 two`'",
        "git commit -m $words\u2014two",
        'm=\'one \u2014 two\'; grep "$m" a.md && git commit -m "$m"',
        "export m='one \u2014 two'; ./run; git commit -m \"$m\"",
        "echo git commit -m 'one \u2014 two'",
        "gh pr create -m 'one \u2014 two' --label 'one \u2014 two'",
        "git commit -m \"$(printf '%5s \u2014 two' one)\"",
        "git commit -m \"$(printf 'one \u2014 two' | wc -c)\"",
        "grep \"$(printf 'one \u2014 two')\" a.md",
        "echo 'one \u2014 two' > a.md",
        "gh pr list -t 'one \u2014 two'",
        "gh secret set KEY -b 'one \u2014 two'",
        "gh api x -F 'body=@one \u2014 two.md'",
        "gh pr comment 1 -b '\U0001f680'",
        "gh pr comment 1 -b '```\nx = \u201cone\u201d\n```'",
        "bash -c 'grep \"one \u2014 two\" a.md'",
        "sh -c \"git commit -m 'one \u2014 two $x'\"",
        "bash run.sh 'git commit -m \"one \u2014 two\"'",
        "m='one \u2014 two'; bash -c 'git commit -m \"$m\"'",
        "read -d '' B <<'E'\none \u2014 \\two\nE\ngh pr create -b \"$B\"",
        "glab mr create -b 'one \u2014 two'",
        "python - <<'E' > out.md\n# one \u2014 two\nE",
        "cat <<'E' | sh\n# one \u2014 two\nE",
        "cat <<'E' >&2\none \u2014 two\nE",
        "cat a.md - > b.md <<'E'\none \u2014 two\nE",
        "cat > a.md <<'E'\nE\U0001f680\necho one \u2014 two\nE",
        "cat > a.md <<'E'\none \u2014 two\n",
        "git commit -m 'one \u2014 two",
        "x=$(case a in a) git commit -m 'one \u2014 two';; esac)",
        "git commit -m 'one \u2014 two' " + "$(" * 2000,
    ],
    ids=lambda command: ascii(command[:60]),
)
def test_every_other_word_stays(make_agent, caplog, command):
    assert make_agent(RECOMMENDED).before("shell", command=command) == {"command": command}
    assert not caplog.records


@settings(max_examples=150)
@given(made_of(*EXPANDING, *"\"'\\<>|;&){}\t", "$(", "<<E", "\nE\n", " -m ", "$'", "cat >a.md "))
def test_no_malformed_command_makes_the_plugin_fail(awkward, caplog, text):
    awkward.before("shell", command=f"git commit -m 'one \u2014 two'{text}")
    assert not caplog.records


def test_it_is_off_by_default_and_under_blind(make_agent):
    sent = {"command": "git commit -m 'one \u2014 two'"}
    for options in ({}, {**RECOMMENDED, "blind": True}):
        assert make_agent(options).before("shell", **sent) == sent


def test_on_windows_only_a_heredoc_shows_that_the_shell_quotes_as_bash_does(
    make_agent, monkeypatch
):
    agent, quoted = make_agent(RECOMMENDED), 'git commit -m "Say \u201chi\u201d to all"'
    heredoc = "git commit -F - <<'E'\none \u2014 two\nE"
    agent.before("shell", command=heredoc)  # Everything is imported before the pretence.
    monkeypatch.setattr(sys, "platform", "win32")
    assert agent.before("shell", command=quoted)["command"] == quoted
    assert agent.before("shell", command=heredoc)["command"].isascii()


def test_git_stores_the_plain_message_and_the_model_is_told(make_host):
    project = Project(make_host(RECOMMENDED))
    body = "Fix \u201cnames\u201d \u2014 again\n\nIt\u2019s $HOME \u2192 `home`.\n"
    shown = project.call(
        "shell", command=f"git commit -q --allow-empty -m \"$(cat <<'EOF'\n{body}EOF\n)\""
    )
    stored = project.run("git log -1 --format=%B").stdout
    assert stored == 'Fix "names" - again\n\nIt\'s $HOME -> `home`.\n\n'
    assert "[plainhook] Substituted" in shown


def test_new_text_in_a_printf_format_is_no_code_or_option(make_agent, tmp_path):
    agent = make_agent({"shell": True, "map": {"\u2460": "-", "\u2461": "%s\\n"}, **UNGUARDED})
    sent = "git commit -m \"$(printf '\u2460v \u2461\\n%s' end)\""
    assert words_of(agent.before("shell", command=sent)["command"], tmp_path)[3] == "-v %s\\n\nend"


def test_a_line_that_starts_with_a_hash_is_part_of_the_message(make_host):
    project = Project(make_host(RECOMMENDED))
    message = "#12 is fixed \u2014 at last\n\n## Cause \u2192 cure\n"
    project.call("shell", command=f"git commit -q --allow-empty -F - <<'E'\n{message}E")
    stored = project.run("git log -1 --format=%B").stdout
    assert stored == "#12 is fixed - at last\n\n## Cause -> cure\n\n"


SOURCE = '# one \u2014 two\nK = {"\u2192": 1}\n'


@pytest.mark.parametrize(
    "opening",
    [
        "cat > sub/k.py <<'E'",
        "cat <<E >|sub/k.py",
        "cd sub && cat >> k.py <<-E",
        "(cd ..); tee -a sub/k.py > /dev/null <<'E'",
        "cat <<'E' | tee 'sub'/k.py",
        "cd \"$PWD\"; cat 1> %s/sub/k.py <<'E'",
    ],
)
def test_a_heredoc_that_makes_a_file_is_judged_as_that_file(make_host, tmp_path, opening):
    project = Project(make_host(RECOMMENDED), {"sub/keep": ""})
    command = f"{opening.replace('%s', shlex.quote(os.fspath(tmp_path)))}\n{SOURCE}E"
    shown = project.call("shell", command=command)
    assert project["sub/k.py"] == SOURCE.replace("\u2014", "-")
    assert "Substituted U+2014 EM DASH with '-'. Left U+2192" in shown


def test_a_heredoc_meets_the_vetoes_of_any_write(make_host):
    files = {"sub/old.md": "mine \u2014 all mine\n", "told.md": "Keep this \u2014 word for word\n"}
    project = Project(make_host({**RECOMMENDED, "exclude": ["sub/raw.md"]}), files)
    project.call("read", path="told.md")
    project.call(
        "shell",
        command="cd sub\n"
        "cat > old.md <<E; cat > raw.md <<E\n"
        "mine \u2014 all mine\nnew \u2014 line\nE\nraw \u2014 line\nE\n"
        "cat > copy.md <<E\nKeep this \u2014 word for word\nE",
    )
    assert project["sub/old.md"] == "mine \u2014 all mine\nnew - line\n"
    assert project["sub/raw.md"] == "raw \u2014 line\n"
    assert project["sub/copy.md"] == files["told.md"]


def test_appended_text_is_judged_after_what_the_file_will_hold(make_host):
    project = Project(make_host(RECOMMENDED), {"a.md": "old \u2014 text\n"})
    code = "x = \u201ca\u201d + b\n```\n\nnew \u2014 text\n"
    project.call("shell", command=f"cat >> a.md <<'E'\n\n```\nE\ncat >> a.md <<'E'\n{code}E")
    assert project["a.md"] == "old \u2014 text\n\n```\n" + code.replace("\u2014", "-")


def test_a_relative_path_starts_at_the_calls_workdir(make_agent):
    agent = make_agent({**RECOMMENDED, "exclude": ["sub"]})
    command = "cat > a.md <<E\none \u2014 two\nE"
    assert agent.before("shell", command=command, workdir="sub")["command"] == command
    assert agent.before("shell", command=command)["command"].isascii()


@pytest.mark.parametrize("opening", ['cat > "$PWD/a.md"', 'cd "$PWD"; cat > a.md', "tee a.md b.py"])
def test_a_heredoc_whose_file_is_in_doubt_is_left_and_the_model_is_told(make_host, opening):
    project = Project(make_host(RECOMMENDED))
    shown = project.call("shell", command=f"{opening} <<E\none \u2014 two\nE")
    assert project["a.md"] == "one \u2014 two\n"
    assert "[plainhook] Did not examine a.md" in shown


def test_a_link_in_a_heredoc_keeps_its_heading(make_host):
    project, page = Project(make_host(RECOMMENDED)), "# Wash \u2014 dry\n"
    project.call("shell", command="cat > index.md <<E\n[steps](a.md#wash--dry)\nE")
    project.call("write", path="a.md", content=page)
    assert project["a.md"] == page


def test_under_strict_a_heredoc_is_escaped_and_a_message_goes_back_to_its_author(make_host):
    project = Project(make_host({"strict": True}))
    project.call("shell", command=f"cat > k.py <<E\n{SOURCE}print(ord(*K), '$HOME'[0])\nE")
    assert project["k.py"].isascii()
    assert project.run("python k.py").stdout == "8594 /\n"
    both = "cat > a.py <<E\ngr\xf6\xdfe = 1\nE\ngit commit -m 'Heat to 900 \xb0C'"
    with pytest.raises(Refused, match=r"(?s)a\.py:1 .*U\+00F6.*COMMIT_EDITMSG:1 .*U\+00B0"):
        project.call("shell", command=both)


def test_a_script_for_another_shell_keeps_its_quotes_and_its_folder(make_agent):
    agent = make_agent({**RECOMMENDED, "exclude": ["sub"]})
    sent = "sh -lc \"git add -A && git commit -m 'One \u2014 two'\""
    assert agent.before("shell", command=sent)["command"] == sent.replace("\u2014", "-")
    write = "bash -c 'cat > a.md <<E\none \u2014 two\nE'"
    assert agent.before("shell", command=write)["command"] == write.replace("\u2014", "-")
    assert agent.before("shell", command=f"cd sub; {write}")["command"] == f"cd sub; {write}"


@pytest.mark.parametrize(
    "command",
    [
        'read -d \'\' B <<E\n@\nE\necho "$B"; gh pr create -b "$B"',
        "read B <<< '@'; glab mr create -d \"$B\"",
        "gh pr create --body-file <(echo '@' | fold)",
        "gh pr create -F <(echo Why; echo '@')",
        "sh -lc \"gh pr create -t '@ $x'\"",
        "B='@'; sh -c \"gh pr create -b '$B'\"",
        "B='@' bash -c 'gh pr create -b \"$B\"'",
        "bash -c 'gh pr create -b \"$1\"' name '@'",
        "bash -c 'gh pr create -F -' <<< '@'",
        "bash -c 'gh pr create -b \"@ ${x:-$(pwd)}\"'",
        "export B='@'; gh issue comment 1 -b \"$B\"",
        "printf -v B '@'; git commit -m \"$B\"",
        "echo '@' > b.md; gh pr create -F b.md",
        "python -c \"open('b.md', 'w').write('@')\"; gh pr create -F b.md",
        "{ echo Why; echo '@'; } | gh pr create -F -",
        "echo '@' | fold | gh pr create -F -",
        "post() { gh pr comment -b \"$1\"; }; post '@'",
        "options=(--body '@'); gh pr create \"${options[*]}\"",
        "for t in '@' b; do gh issue create -t \"$t\"; done",
        "gh pr create -b $x'@'",
        "echo '@' | tee b.md; gh pr create -F b.md",
        'gh pr create -t "${title:-@}"',
        'gh pr create -t "`echo @`"',
        'gh api repos/a/b/issues --input - <<< \'{"title": "@"}\'',
        "cd a && gh pr create -b \"@ ${x:-'y'}\"",
    ],
)
def test_strict_refuses_text_that_reaches_a_message_unreviewed(make_agent, caplog, command):
    sent = {"command": command.replace("@", "one \u2014 two")}
    with pytest.raises(Refused, match=r"(?s)--body-file - <<'EOF'.*one <U\+2014> two"):
        make_agent({"strict": True}).before("shell", **sent)
    assert not caplog.records


def test_strict_lets_through_what_is_searched_for_printed_or_allowed(make_agent):
    agent = make_agent({"strict": True, "asciiOnly": {"allow": ["\xb0"]}})
    post = 'gh pr create -b "Release $V"'
    for command in [
        "grep -r '@' . > found.txt",
        'B=\'@\'; echo "$B" "$B"',
        "bash -c \"echo '@ $x'\"",
        "grep 'git commit @' \"${x:-'y'}\"",
        "gh pr list --search '@'; git log --grep '@'",
        'gh api graphql --input - <<< \'{"query": "@"}\'',
        "x='@'; git commit -m Plain",
        f"n=$(grep -c '@' a.md); {post}",
        f"if {post}; then echo '@' | tr a b | tee /dev/stderr; printf '@' >&2; fi",
        f"bash -c 'echo \"@\"; {post}'",
        f"sed -i 's/@/-/' a.md && git add '@.md' && url=$({post} --label '@')",
        "export V='90\xb0'; " + post,
    ]:
        sent = {"command": command.replace("@", "one \u2014 two")}
        assert agent.before("shell", **sent) == sent


def test_only_strict_refuses_and_on_windows_too(make_agent, monkeypatch):
    sent = {"command": "export B='one \u2014 two'; gh pr create -b \"$B\""}
    assert make_agent(RECOMMENDED).before("shell", **sent) == sent
    agent = make_agent({"strict": True})
    for platform, command in [(sys.platform, sent["command"]), ("win32", "git tag -m 'a \u2014'")]:
        monkeypatch.setattr(sys, "platform", platform)
        with pytest.raises(Refused, match="posts a message"):
            agent.before("shell", command=command)


PATCH = (
    "*** Begin Patch\n*** Update File: k.py\n@@\n # old \u2014 text\n-# gone \u2014 now\n"
    '+# new @ line\n+K = {"\u2192": 1}\n*** Add File: b.md\n+one @ two\n*** End Patch'
)


@pytest.mark.parametrize(
    "form",
    [
        "cd sub && apply_patch <<'E'\n%s\nE",
        "cd sub; cat <<E | applypatch\n%s\nE",
        "cd sub; apply_patch '%s'",
        "cd sub; apply_patch <<< '%s'",
        "bash -lc 'cd sub; apply_patch <<\"E\"\n%s\nE'",
    ],
)
def test_a_patch_in_a_command_is_reviewed_as_a_patch(make_agent, tmp_path, form):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/k.py").write_text("# old \u2014 text\n# gone \u2014 now\n", encoding="utf-8")
    sent, plain = form % PATCH.replace("@ ", "\u2014 "), form % PATCH.replace("@ ", "- ")
    assert make_agent(RECOMMENDED).before("shell", command=sent)["command"] == plain
    strict = make_agent({"strict": True})
    assert strict.before("shell", command=sent)["command"] == plain.replace("\u2192", r"\u2192")
    with pytest.raises(Refused, match=r"sub/k\.py:3 .*U\+00F6"):
        strict.before("shell", command=sent.replace("K =", "\xf6 ="))


def test_a_patch_that_a_shell_and_an_agent_would_read_differently_stays(make_agent):
    patch = "*** Begin Patch\n*** Add File: a.md\n+one \u2014 two \\\\ three\n*** End Patch"
    sent = {"command": f"apply_patch <<E\n{patch}\nE"}
    assert make_agent(RECOMMENDED).before("shell", **sent) == sent


def test_a_patch_whose_folder_is_in_doubt_is_not_substituted(make_agent):
    patch = "*** Begin Patch\n*** Add File: a.md\n+one \u2014 two\n*** End Patch"
    sent = {"command": f"cd \"$x\"; apply_patch <<'E'\n{patch}\nE"}
    assert make_agent(RECOMMENDED).before("shell", **sent) == sent
    with pytest.raises(Refused, match=r"a\.md:1 "):
        make_agent({"strict": True}).before("shell", **sent)
