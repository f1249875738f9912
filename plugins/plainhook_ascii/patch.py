"""The policy for `patch`: its context and removed lines must match the file, so it passes as is."""

import attrs


class Patch:
    order = 300
    project_options = True

    @attrs.frozen
    class Options:
        added_lines: bool = False
