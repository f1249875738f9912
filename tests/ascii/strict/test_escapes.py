"""Each escape has the value of the character that it replaces, says the language's own toolchain.

A toolchain runs once, on a program that prints every case as written and then as escaped.
"""

import json
import os
import re
import subprocess
import sys
import tomllib
from xml.etree import ElementTree

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from plainhook import FileChange, Host
from support.rig import Network, Sandbox, require
from support.rig.programs import npm_program
from support.rig.toolchains import toolchain

HOST = Host({"asciiOnly": True})
# Two bytes, three bytes, an astral character, an invisible, and digits that an escape could take.
TEXT = "é1→a🚀f\u200b0 ü"
QUOTED = [f'"{TEXT}"', r'"\\é\n→\"é"']


def review(name, text):
    return HOST.review(FileChange(name, "", text, substitute=False))


def escaped(name, text):
    result = review(name, text)
    assert not result.refusals, [text[each.position - 9 :][:20] for each in result.refusals]
    assert result.text.isascii()
    assert not text.isascii()
    return result.text


def run(*command, cwd=None):
    # pwsh checks for updates and sends telemetry unless it is told not to.
    offline = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    done = subprocess.run(
        command, cwd=cwd, env=os.environ | offline, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def prove(tmp_path):
    """Put each case in the `@` of `statement`, and these in the `@@` of `program`, and run it."""

    def check(name, program, statement, cases, *commands):
        head, tail = program.split("@@")
        body = "".join(statement.replace("@", case, 1) + "\n" for case in cases)
        new_body = escaped(name, head + body + tail).removeprefix(head).removesuffix(tail)
        (tmp_path / name).write_text(head + body + new_body + tail, "utf-8")
        *_, output = (run(*command, cwd=tmp_path) for command in commands)
        values = output.splitlines()
        assert len(values) == 2 * len(cases)
        assert list(zip(cases, values, strict=False)) == list(
            zip(cases, values[len(cases) :], strict=True)
        )

    return check


def test_python(prove):
    cases = [*QUOTED, "'é'", "u'é'", '"""é\n→"""', "r'é.'", "R'''é'''", "'é' r'→' 'x'"]
    cases += ["f'é{x}→{{é}}{x!r:─^9}'", "f'é{x=}é'", r"'\N{EM DASH}é\x41é\1é'", "'é\\\né'"]
    prove("a.py", "x = 1\n@@", "print(ascii(@))", cases, [sys.executable, "a.py"])


JAVASCRIPT = [*QUOTED, "'é'", "`é${'→' + `🚀`}\\\\é$é`", "'é\u2028'", "({'é': 1})"]
JAVASCRIPT += ["'aé🚀'.match(/[à-ü]🚀/)", "'🚀🚁'.match(/[🚀-🚁]{2}/u)", "'🚀'.match(/[🚀]/)"]
JAVASCRIPT += ["'x'.match(/(?<é>x)/).groups", "'é/'.match(/\\\\?é\\//)"]
SHOW = "const show = (x) => console.log(encodeURIComponent(JSON.stringify(x)))\n"


def test_javascript(prove):
    prove("a.js", SHOW + "@@", "show(@)", JAVASCRIPT, [require("node"), "a.js"])


def test_typescript_and_jsx(prove):
    cases = [*JAVASCRIPT, f"<a>{TEXT.replace(chr(0x200B), '')}</a>", "<a>\n  é\n  é &amp;→\n</a>"]
    cases += [r"""<a b="é\n🚀" c='\é' d={"é"}>\é{"→"}</a>""", '("é" as `é${string}`)']
    program = f"const React = {{createElement: (...all: unknown[]) => all}}\n{SHOW}@@"
    compiler = [npm_program("typescript", "5.9.3", "tsc"), "--noCheck", "--lib", "es5", "a.tsx"]
    compiler += ["--jsx", "react", "--target", "es2022"]
    prove("a.tsx", program, "show(@)", cases, compiler, [require("node"), "a.js"])
    assert escaped("a.ts", "let a = <T>'é'") == r"let a = <T>'\u00e9'"


def test_java(prove):
    cases = [*QUOTED, "'é'", '"""\n  é \\\n   🚀\u2003\n  """']
    program = "class A { public static void main(String[] a) {\n@@}}"
    statement = 'System.out.println(java.util.Arrays.toString(("" + @).chars().toArray()));'
    java = [toolchain("java"), "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "A.java"]
    prove("A.java", program, statement, cases, java)


def test_kotlin(prove, monkeypatch):
    cases = [*QUOTED, "'é'", '"é$x→${"é"}\\$é"', '"""\\é\n🚀$x→"""']
    program = "fun main() {\nval x = 1\n@@}"
    kotlinc = toolchain("kotlinc").resolve()
    library = next(kotlinc.parents[1].rglob("kotlin-stdlib.jar"))
    monkeypatch.setenv("CONDA_PREFIX", str(kotlinc.parents[1]))  # conda-forge's script needs it.
    monkeypatch.setenv("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx512m")
    monkeypatch.setenv("PATH", f"{toolchain('java').parent}{os.pathsep}{os.environ['PATH']}")
    commands = [kotlinc, "a.kt"], ["java", "-cp", f".{os.pathsep}{library}", "AKt"]
    prove("a.kt", program, "println((@).toString().map { it.code })", cases, *commands)


PWSH_OPTIONS = ["-NoProfile", "-NonInteractive", "-Command"]


def test_csharp(prove):
    cases = [*QUOTED, "'é'", '@"é🚀"', '$"é{1,2}{{→}}{"é"}"', '"é🚀"u8[2]']
    program = "public class A { public static void Run() {\n@@}}"
    statement = 'System.Console.WriteLine(System.Uri.EscapeDataString("" + @));'
    # PowerShell carries Roslyn, the C# compiler.
    command = [toolchain("pwsh"), *PWSH_OPTIONS, "Add-Type -Path a.cs; [A]::Run()"]
    prove("a.cs", program, statement, cases, command)


def test_powershell(prove):
    cases = [f'"{TEXT}"', '"\\é``é`"é""é"', "'é it''s 🚀'", '"$x→ ${x}é $($x + 1)é $x.é `$é"']
    cases += ['@"\né "→" $x\n"@', '@{"é" = 1}["é"]', "'{0}é' -f 1", '"é#é" <# " #> + "é"']
    cases += ['$(switch ("é") { "é" { "→" } })', '& { param([Parameter()]$a = "é") $a }']
    command = [toolchain("pwsh"), *PWSH_OPTIONS, "./a.ps1"]
    prove("a.ps1", "$x = 1\n@@", "[uri]::EscapeDataString((@))", cases, command)
    # Version 5.1 has no `u{...}.
    assert escaped("a.ps1", '"✓🚀"') == '"$([char]0x2713)$([char]::ConvertFromUtf32(0x1F680))"'


def test_go(prove):
    # Go's own `println` writes to standard error, and `fmt` takes seconds to build.
    program = 'package main\nimport "syscall"\nfunc main() {\n@@}\n'
    statement = (
        "for _, b := range []byte(string(@)) { syscall.Write(1, []byte{65 + b/16, 65 + b%16}) }"
    )
    statement += '; syscall.Write(1, []byte("\\n"))'
    cases = [*QUOTED, "'é'", "'🚀'", "`é🚀`", r'"\xffé"']
    prove("a.go", program, statement, cases, [toolchain("go"), "run", "a.go"])


def test_rust(prove):
    cases = [*QUOTED, "'🚀'", 'r"é"', 'r#"é"#', '"é\\\n  é"', 'format!("é{:─^5}{{é}}", 1)']
    commands = [require("rustc"), "--edition=2021", "a.rs"], ["./a"]
    prove(
        "a.rs", "fn main() {\n@@}", 'println!("{:?}", @.to_string().as_bytes());', cases, *commands
    )


def test_ruby(prove):
    cases = [*QUOTED, "'é'", '"é#{"→"}#é"', "%Q{é🚀}", "%(é)", "%W[é 🚀]", ':"é"', ":'é'", "?é"]
    cases += ["{'é': 1}", '"aé🚀"[/[à-ü]🚀/]', r'"\xffé"', "<<~A\n  é\n    #{1}🚀\nA\n"]
    statement = "x = @\np [x.inspect.bytes, x.to_s.encoding]"
    prove("a.rb", "@@", statement, cases, [toolchain("ruby"), "-EUTF-8", "--disable-gems", "a.rb"])


def test_php(prove):
    cases = [*QUOTED, "'é🚀'", '"{é} {$x}é $x é \\\\é $a[0]é ?>é"', "<<<A\n  é\n   $x 🚀\n  A"]
    program = "<?php $x = 1; $a = [2] ?><?php\n@@"
    prove("a.php", program, 'echo bin2hex(@), "\\n";', cases, [toolchain("php"), "-n", "a.php"])


def xml_value(text):
    return ElementTree.canonicalize(text)


DOCUMENTS = [
    ("a.json", json.loads, f'{{"é": [{", ".join(QUOTED)}, "//é"]}}'),
    ("a.toml", tomllib.loads, f"a = [{', '.join(QUOTED)}, 'é#']\n\"é\".'→' = 1\n[\"ü\"]\n"),
    ("a.toml", tomllib.loads, "a = \"\"\"é\"\\\n  é\"\"\"\"\r\nb = '''\né'→''''\n"),
    ("a.yml", yaml.safe_load, f"é: [{', '.join(QUOTED)}, é 1, {{é: ü}}]\nb: &x !!str é\nc: *x\n"),
    (
        "a.yml",
        yaml.safe_load,
        "a: 'it''s \\ \"é\"'\nb: say \"é\" \\n\n  🚀\n\n  x # y\nc: ${{ a }} é\n",
    ),
    ("a.xml", xml_value, f"<?xml version='1.0'?><a b='é>🚀'><![CDATA[<]]>{TEXT}&amp;é\x85</a>"),
]


@pytest.mark.parametrize(("name", "load", "text"), DOCUMENTS)
def test_data(name, load, text):
    assert load(escaped(name, text)) == load(text)


PIECES = st.sampled_from([*"é→🚀\xa0\u2028\\\"'# a1:{}&;<>", "\n", "\n ", "'''", '"""'])
TEMPLATES = [
    *(("a.py", eval, f"{prefix}{quote}@{quote}") for prefix in ("", "r") for quote in "\"'"),
    ("a.json", json.loads, '["@"]'),
    *(("a.toml", tomllib.loads, f"a = {quote}@{quote}") for quote in ('"', "'", '"""', "'''")),
    *(("a.yml", yaml.safe_load, f"a: {quote}@{quote}") for quote in ('"', "'", "")),
    *(("a.xml", xml_value, template) for template in ("<a>@</a>", "<a b='@'/>")),
]


@pytest.mark.filterwarnings("ignore:invalid escape")
@settings(max_examples=500)
@given(st.sampled_from(TEMPLATES), st.lists(PIECES, max_size=5), st.lists(PIECES, max_size=3))
def test_any_text_that_loads_is_escaped_to_the_same_value_or_refused(template, left, right):
    name, load, form = template
    text = form.replace("@", "".join([*left, "é", *right]))
    try:
        value = load(text)
    except Exception:
        return
    result = review(name, text)
    assert load(result.text) == value
    assert result.refusals or result.text.isascii()


PAGE = """<!doctype html><title>é</title><style>
  .é #ü::before { content: "é 1→a🚀\\\\é" 'é'; font-family: é a, 🚀; background: url(data:,é/*é) }
  /* " */ [data-a="é"] { --é: 1 }
</style>
<p class=é title="&copyé 🚀" data-a='>é'><b id="ü">TEXT &é &ampé <é\xa0</b></p>
<textarea>é</textarea><pre>\né</pre><svg><text>é</text></svg>
<script type="application/ld+json">["é"]</script><script>window.value = `é${{a: "→"}.a}`</script>
""".replace("TEXT", TEXT)
READ_PAGE = """<script>
  const rules = [...document.styleSheets[0].cssRules].map((rule) => rule.cssText)
  const data = JSON.parse(document.scripts[0].text)
  document.querySelectorAll("script, style").forEach((element) => element.remove())
  const all = [rules, data, window.value, document.documentElement.outerHTML]
  parent.document.body.append(`value=${encodeURIComponent(JSON.stringify(all))} `)
</script>"""


def test_html_and_css(tmp_path):
    frames = [page + READ_PAGE for page in (PAGE, escaped("a.html", PAGE))]
    quoted = [frame.replace("&", "&amp;").replace('"', "&quot;") for frame in frames]
    index = "<meta charset=utf-8>" + "".join(
        f'<iframe srcdoc="{each}"></iframe>' for each in quoted
    )
    options = ["--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"]
    with Network() as network, Sandbox(tmp_path, network) as sandbox:
        sandbox.write({"index.html": index})
        sandbox.env["TMPDIR"] = "/tmp"  # Chromium puts a socket there, whose path must be short.
        page = (sandbox.project / "index.html").as_uri()
        # In the test's namespace the user is root, for whom Chromium has no sandbox.
        shown = sandbox.run([require("chromium"), *options, "--no-sandbox", "--dump-dom", page])
    assert shown.returncode == 0, shown.stderr
    before, after = re.findall(r"value=(%5B\S+)", shown.stdout)
    assert before == after
    assert before.count("%C3%A9") == PAGE.count("é")
    assert escaped("a.css", 'a { content: "é" }') == r'a { content: "\e9 " }'


REFUSED = {
    "a.py": ["é = 1", "# é", "b'é'", r"r'\dé'", r"'\é'", "f'{é}'", "f'{\"é\"}'", "f'{\"é\"=}'"],
    "c.py": ["'" + "\\" * 81 + "é'"],
    "b.py": ["rf'{x:é>3}'", "x = 'open\ny = ' é ' + '", "'\ud800'"],
    "a.js": ["é()", "// é", "String.raw`é`", "`${é}`", r"'\é'", r"/\é/", "<é/>", "<a>\xa0</a>"],
    "A.java": ["/* é */", "class é {}"],
    "a.kt": ['val a = "$é"', "val `é` = 1", 'val a = """$→"""', 'val a = $$"""é"""'],
    "a.cs": [r'var a = @"\é";', 'var a = """é""";', 'var a = $@"é";', '#line 1 "é"\n'],
    "a.go": ['package a\ntype T struct { A int `json:"é"` }', "package a\nvar a = `é\n`"],
    "a.rs": ['const A: &[u8] = b"é";', r'const A: &str = r"\é";', 'fn a() { stringify!("é"); }'],
    "a.rb": ["'#{é}'", "%w[é]", ":é", "<<'A'\né\nA\n", '"#@a→"', '# encoding: binary\n"é"'],
    "a.php": ["<p>é</p>", "<?php '$é';", '<?php "$a🚀";', '<?php "$a->é";', '<?php "$a[é]";'],
    "b.php": ["<?php $a = <<<'A'\né\nA;", "<?php # é", '<?php 1 ?> "é" <?php 2;'],
    "a.ps1": ["é", "# é", "'$é'", '"$é"', '"${é}"', '"$→"', '"`é"', '"a”', '"$(é)"', "@'\né\n'@"],
    "b.ps1": ['param([ValidateSet("a]", "é")]$a)', 'data { "é" }', 'cmd --% "é"', "echo 'é'\"a\""],
    "a.psd1": ['@{ a = "é" }'],
    "a.json": ["// é\n1", r'"\é"'],
    "a.toml": ["# é", r"a = '\é'", "é = 1"],
    "a.yml": ["# é", "a: |\n  é\n", "a: &é 1", "a: x {{ b }} é", 'a: "x \u2028 y"'],
    "a.css": ["/* é */", r"a { content: '\é' }", r".\é {}"],
    "a.html": ["<!-- é -->", "<p é>", "<xmp>é</xmp>", "{{ 'é' }}", "<p a=\"{% b 'é' %}\">", "\x85"],
    "b.html": ["<script>é</script>", "<script type=text/x>'é'</script>", "<style>/*é*/</style>"],
    "a.xml": ["<é/>", "<a><![CDATA[é]]></a>", "<?a é?>", "<a>&é;</a>", '<!DOCTYPE a SYSTEM "é">'],
    "a.vue": ["<template><p :a=\"'é'\"/></template>"],
    "a.md": ["é"],
    "a.sh": ['echo "é"'],
    "tests/fixtures/a.json": ['"é"'],
}


@pytest.mark.parametrize("name", REFUSED)
def test_where_an_escape_would_change_the_value_the_character_is_refused(name):
    for text in REFUSED[name]:
        result = review(name, text)
        assert (text, len(result.refusals), result.text) == (text, 1, text)
        assert "failed" not in result.refusals[0].reason


@pytest.mark.parametrize("name", ["a.py", "A.PY", "tool"])
@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_file_is_escaped_however_it_was_saved(name, start, end):
    text = f"{start}#!/usr/bin/env python3{end}a = 'é'"
    assert review(name, text).text == text.replace("é", r"\u00e9")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.yml",
            "title: The café is open — come in…\n",
            'title: "The caf\\u00e9 is open - come in..."\n',
        ),
        ("a.py", "# a → b\nprint(“a”, 'é')\n", "# a -> b\nprint(\"a\", '\\u00e9')\n"),
        (
            "a.vue",
            "<script>a = 'é' // b — c\n</script>",
            "<script>a = '\\u00e9' // b - c\n</script>",
        ),
    ],
)
def test_escapes_and_substitutions_combine(name, text, expected):
    host = Host({"asciiOnly": True, "keepTranslations": False})
    assert host.review(FileChange(name, "", text)).text == expected
