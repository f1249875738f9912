"""OpenCode's permission rules judge a command as it was rewritten."""

from support.rig import call

TAG = "git tag v1 -m 'Ship it \N{EM DASH} now'"


def test_a_rule_that_matches_only_the_rewritten_command_denies_it(shared_opencode):
    rule = {"action": "shell", "resource": "*Ship it - now*", "effect": "deny"}
    turns = [call("shell", command=TAG)]
    rig = shared_opencode(turns, options={"strict": True}, config={"permissions": [rule]})
    rig.say()
    assert "Permission denied" in rig.tool_results()[0]
