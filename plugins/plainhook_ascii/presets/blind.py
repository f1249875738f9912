"""A preset that substitutes everywhere, with none of the guards. It can break files."""

order = 1000  # Presets are laid over one another in order, and this one beats the others.

defaults = {
    "readable": False,
    "invisibles": False,
    "restore": False,
    "write": {"blind": True},
    "edit": {"blind": True},
    "patch": {"addedLines": False},
    "shell": False,
    "powershell": False,
    "instruct": False,
    "preserve": False,
    "ignore": False,
    "seen": False,
    "syntax": False,
    "keepTranslations": False,
    "transcript": {"scope": "all", "keepExact": False},
    "results": {"scope": "all", "blind": True, "keepJson": False},
    "display": False,
    "notice": False,
}
