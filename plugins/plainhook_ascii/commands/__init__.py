"""`plainhook check`, `fix` and `init`: the rules of an agent's write, for a whole repository.

`selection` finds the texts, `runner` has `source` review each, and `report` prints the findings.
"""
