"""A preset for the most readable results."""

project_options = ()

defaults = {
    "readable": True,
    "keepTranslations": True,
    "invisibles": True,
    "display": True,
    "patch": {"addedLines": True},
}
