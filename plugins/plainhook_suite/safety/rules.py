"""The eight rules, and the calls of git that break them."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from plainhook_suite.safety.calls import Arguments, GitCall

RULES = {
    "force-push": (
        "It can overwrite other people's commits. Run `git pull --rebase` and then `git push`, "
        "or push under a new name with `git push origin HEAD:NEW-BRANCH`."
    ),
    "hard-reset": (
        "It deletes uncommitted work. Put that aside with `git stash push -u`, move the branch "
        "with `git reset --keep COMMIT`, or undo a commit with `git revert COMMIT`."
    ),
    "force-clean": (
        "It deletes untracked files for good. List them with `git clean -nd` and remove by name "
        "those that you made, or put them aside with `git stash push -u`."
    ),
    "branch-force-delete": (
        "It can lose commits that were never merged. Delete a merged branch with "
        "`git branch -d BRANCH`, or set one aside with `git branch -m BRANCH old/BRANCH`."
    ),
    "remote-branch-delete": (
        "It deletes refs that others may be using. Leave them there; `git fetch --prune` tidies "
        "up after branches that are already gone."
    ),
    "discard-all-worktree": (
        "It discards every uncommitted change. Restore single files with `git restore FILE`, "
        "or put everything aside with `git stash push`. For a submodule or another worktree, run "
        "`git stash push -u` inside it and try again without force."
    ),
    "stash-destroy": (
        "It loses stashed work. Leave the entry there, or use `git stash pop`, which drops it "
        "only once it has been applied."
    ),
    "rebase-skip": (
        "It drops the commit that conflicts. Resolve the conflict and run `git add FILE` and "
        "`git rebase --continue`, or go back with `git rebase --abort`."
    ),
}
"""Each rule's reason, with a way forward that is itself allowed."""

# The options that decide a rule, and those whose value could be taken for one.
_OPTIONS = {
    "push": "force|f force-with-lease mirror delete|d prune dry-run|n push-option|o= repo= "
    "receive-pack= exec=",
    "send-pack": "force|f mirror dry-run|n",
    "reset": "hard",
    "read-tree": "reset u dry-run|n",
    "clean": "force|f dry-run|n exclude|e=",
    "branch": "delete|d D force|f set-upstream-to|u= format= sort=",
    "update-ref": "d m=",
    "checkout": "force|f patch|p b= B= orphan= conflict= pathspec-from-file=",
    "checkout-index": "force|f all|a prefix= temp",
    "restore": "staged|S worktree|W patch|p source|s= conflict=",
    "switch": "force|f discard-changes create|c= force-create|C= orphan=",
    "rm": "force|f cached dry-run|n",
    "worktree": "force|f",
    "submodule": "force|f",
    "stash": "",
    "reflog": "all expire expire-unreachable dry-run|n",
    "rebase": "skip exec|x= strategy|s= strategy-option|X= onto=",
}
_FALSE = ("false", "no", "off", "0", "")
_HERE = re.compile(r"^(\$PWD|\$\{PWD\}|(\$\(|`)(pwd|git rev-parse --show-toplevel)[)`])")
_MAGIC = re.compile(r"^:(\([^)]*\)|/?:?)")
_EXCLUSION = re.compile(r":(/?[!^]|\([^)]*exclude)")


def broken_by(call: GitCall, root: Path) -> list[str]:
    if call.subcommand not in _OPTIONS:
        return []
    arguments = call.arguments(f"{_OPTIONS[call.subcommand]} help|h")
    # `--h` is short for `--hard`, which comes first; git does not abbreviate `--help`.
    if arguments.has("help", "dry-run", "patch"):
        return []
    return [rule for rule, broken in _verdicts(call, arguments, root) if broken]


def _verdicts(call: GitCall, arguments: Arguments, root: Path) -> Iterator[tuple[str, bool]]:
    has, operands = arguments.has, arguments.operands
    match call.subcommand:
        case "push" | "send-pack":
            refspecs = (*operands, *_remote_settings(call, "push"))
            mirrors = has("mirror") or any(
                value.lower() not in _FALSE for value in _remote_settings(call, "mirror")
            )
            forced = any(refspec.startswith("+") for refspec in refspecs)
            deleted = any(re.match(r"\+?:.", refspec) for refspec in refspecs)
            yield "force-push", forced or mirrors or has("force", "force-with-lease")
            yield "remote-branch-delete", deleted or mirrors or has("delete", "prune")
        case "reset":
            yield "hard-reset", has("hard")
        case "read-tree":
            yield "hard-reset", has("reset") and has("u")
        case "clean":
            unguarded = call.config.get("clean.requireforce", "true").lower() in _FALSE
            yield "force-clean", has("force") or unguarded
        case "branch":
            yield "branch-force-delete", has("D") or (has("delete") and has("force"))
        case "update-ref" if has("d") and operands:
            yield "branch-force-delete", operands[0].startswith("refs/heads/")
            yield "stash-destroy", operands[0] == "refs/stash"
        case "checkout":
            names_files = bool(arguments.paths or operands[1:]) or has("pathspec-from-file")
            whole = _is_everything(arguments.paths or operands, root)
            yield "discard-all-worktree", whole or (has("force") and not names_files)
        case "checkout-index":
            yield "discard-all-worktree", has("force") and has("all") and not has("prefix", "temp")
        case "restore":
            in_worktree = has("worktree") or not has("staged")
            yield "discard-all-worktree", in_worktree and _is_everything(operands, root)
        case "switch":
            yield "discard-all-worktree", has("force", "discard-changes")
        case "rm" if has("force") and not has("cached"):
            yield "discard-all-worktree", _is_everything(operands, root)
        case "worktree" | "submodule" if operands:
            discards = operands[0] in ("remove", "update", "deinit")
            yield "discard-all-worktree", discards and has("force")
        case "reflog" if operands:  # The stash is a reflog, which expires only if given an age.
            drops = operands[0] in ("delete", "drop") or has("expire", "expire-unreachable")
            names_stash = any(re.match(r"(refs/)?stash(@|$)", each) for each in operands)
            yield "stash-destroy", drops and (names_stash or has("all"))
        case "stash":
            yield "stash-destroy", call.words[:1] in (("drop",), ("clear",))
        case "rebase":
            yield "rebase-skip", has("skip")


def _remote_settings(call: GitCall, name: str) -> list[str]:
    return [
        value for key, value in call.config.items() if re.fullmatch(rf"remote\..+\.{name}", key)
    ]


def _is_everything(pathspecs: tuple[str, ...], root: Path) -> bool:
    """Whether pathspecs take in the whole of the working directory or of the project."""
    included = [pathspec for pathspec in pathspecs if not _EXCLUSION.match(pathspec)]
    for pathspec in filter(None, included):
        path = posixpath.normpath(_HERE.sub(".", _MAGIC.sub("", pathspec)))
        folder = re.sub(r"((^|/)\*+)+$", "", path)
        if re.fullmatch(r"(\.\.?/?)*", folder) or root.is_relative_to(folder):
            return True
    return bool(pathspecs) and not included  # Exclusions alone stand for all the rest.
