"""A preset that substitutes everywhere, with none of the guards. It can break files."""

defaults = {
    "readable": False,
    "keepTranslations": False,
    "restore": False,
    "preserve": False,
    "syntax": False,
    "notice": False,
    "results": {"keepJson": False},
}
