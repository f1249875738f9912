"""A preset for the most readable results."""

project_options = ()

defaults = {
    "invisibles": True,
    "display": True,
    "shell": True,
    "powershell": True,
    "instruct": True,
    "patch": {"addedLines": True},
}
