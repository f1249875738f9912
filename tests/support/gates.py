"""Drives the gates of `guard` through the `at` fixture of tests/suite/guard."""


def report(at, path, content=""):
    """What the model is told at the end of a turn in which it writes one file."""
    at.event("started")
    at.write(path, content)
    return "".join(at.idle())
