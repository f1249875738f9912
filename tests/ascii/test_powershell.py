"""A script that the model writes parses in Windows PowerShell, which assumes a legacy code page."""

import subprocess

import pytest

from support.rig.toolchains import toolchain
from support.workbench import Project

# Reads each script as Windows PowerShell does: by its byte order mark, or else as code page 1252.
COUNT_ERRORS = """
foreach ($file in Get-ChildItem *.ps1) {
  $text = [IO.File]::ReadAllText($file.FullName, [Text.Encoding]::GetEncoding(1252))
  $errors = $null
  $null = [Management.Automation.Language.Parser]::ParseInput($text, [ref]$null, [ref]$errors)
  "$($file.Name) $($errors.Count -gt 0)"
}
"""
LINES = [
    'Write-Host "\u2713" -NoNewline',
    'Write-Warning "C:\\kiln\\bin \u2014 missing"',
    "$steps = @{ 'a \u2192 b' = 1 }",
    "$name = '\xd1u'",
]


def test_scripts_parse_under_a_legacy_code_page(make_host):
    project, expected = Project(make_host({"recommended": True})), {}
    for number, line in enumerate(LINES):
        project.put(f"raw{number}.ps1", f"{line}\n")
        project.call("write", path=f"write{number}.ps1", content=f"{line}\n")
        project.put(f"edit{number}.ps1", "$a = 1\r\nexit 0\r\n")
        project.call("edit", path=f"edit{number}.ps1", oldString="$a = 1", newString=line)
        project.call("shell", command=f"cat > heredoc{number}.ps1 <<'E'\n{line}\nE")
        for kind in ("raw", "write", "edit", "heredoc"):
            expected[f"{kind}{number}.ps1"] = str(kind == "raw")
    argv = [toolchain("pwsh"), "-NoProfile", "-Command", COUNT_ERRORS]
    report = subprocess.check_output(argv, cwd=project.root, text=True)
    assert dict(line.split() for line in report.splitlines()) == expected


@pytest.mark.parametrize(
    ("options", "name", "content"),
    [
        ({}, "a.ps1", "$a = '\xe9'\n"),
        ({"recommended": True}, "a.ps1", "$a = 'e'\n"),
        ({"recommended": True}, "a.ps1", "\ufeff$a = '\xe9'\n"),
        ({"recommended": True}, "a.ps1", "#!/usr/bin/env pwsh\n$a = '\xe9'\n"),
        ({"recommended": True, "exclude": ["*.ps1"]}, "a.ps1", "$a = '\xe9'\n"),
        ({"recommended": True}, "a.bat", "set A=\xe9\n"),
    ],
)
def test_no_other_file_gains_a_mark(make_host, options, name, content):
    project = Project(make_host(options))
    project.call("write", path=name, content=content)
    assert project[name] == content
