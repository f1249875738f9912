"""The rules, and the calls of git that break them."""

import posixpath
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from plainhook_suite.safety import losses
from plainhook_suite.safety.git_calls import Arguments, GitCall
from plainhook_suite.safety.places import CommandPlace
from plainhook_suite.safety.repository import GitRepository, UnknownState

RULES = {
    "force-push": (
        "It can overwrite other people's commits. Run `git pull --rebase` and then `git push`, "
        "or push under a new name with `git push origin HEAD:NEW-BRANCH`."
    ),
    "hard-reset": (
        "It deletes uncommitted work or unpushed commits. Put work aside with `git stash push -u`, "
        "keep commits with `git branch BACKUP`, or undo one with `git revert COMMIT`."
    ),
    "force-clean": (
        "It deletes untracked files for good. List them with `git clean -nd` and remove by name "
        "those that you made, or put them aside with `git stash push -u`."
    ),
    "branch-force-delete": (
        "It can lose commits that were never merged. Delete a merged branch with "
        "`git branch -d BRANCH`, or set one aside with `git branch -m BRANCH old/BRANCH`."
    ),
    "branch-overwrite": (
        "It moves a branch off commits that nothing else reaches. Keep them first with "
        "`git branch BACKUP BRANCH`, or use a new name."
    ),
    "repository-delete": "It deletes a repository or a worktree with work that is nowhere else.",
    "remote-branch-delete": (
        "It deletes refs that others may be using. Leave them there; `git fetch --prune` tidies "
        "up after branches that are already gone."
    ),
    "discard-all-worktree": (
        "It discards uncommitted work in files that it does not name. Name each, as in "
        "`git restore FILE`, or put it all aside with `git stash push -u`. For a submodule or "
        "another worktree, do that inside it and try again without force."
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
    "fetch": "force|f dry-run",
    "send-pack": "force|f mirror dry-run|n",
    "reset": "hard keep merge",
    "read-tree": "reset u dry-run|n",
    "clean": "force|f d x X dry-run|n exclude|e=",
    "branch": "delete|d D force|f move|m M copy|c C remotes|r set-upstream-to|u= format= sort=",
    "update-ref": "d m=",
    "checkout": "force|f patch|p b= B= orphan= conflict= pathspec-from-file=",
    "checkout-index": "force|f all|a prefix= temp",
    "restore": "staged|S worktree|W patch|p source|s= conflict=",
    "switch": "force|f discard-changes create|c= force-create|C= orphan=",
    "rm": "force|f cached dry-run|n",
    "worktree": "force|f b= B=",
    "submodule": "force|f",
    "stash": "",
    "apply": "reverse|R index cached check stat numstat summary",
    "reflog": "all expire expire-unreachable dry-run|n",
    "rebase": "skip exec|x= strategy|s= strategy-option|X= onto=",
}
_FALSE = ("false", "no", "off", "0", "")
_HERE = re.compile(r"^(\$PWD|\$\{PWD\}|(\$\(|`)(pwd|git rev-parse --show-toplevel)[)`])")
_MAGIC = re.compile(r"^:(\([^)]*\)|/?:?)")
_EXCLUSION = re.compile(r":(/?[!^]|\([^)]*exclude)")


class Risk(NamedTuple):
    """A rule that a command may break."""

    rule: str
    fallback: bool
    """The verdict from the command's words alone, for when git cannot tell."""
    loses: Callable[[GitRepository], bool] | None = None

    def is_real(self, place: CommandPlace) -> bool:
        """Whether the rule is broken: by what git says would be lost, or else by `fallback`."""
        if not self.loses:
            return self.fallback
        is_known = place.is_current and bool(place.folders)
        for folder in place.folders:
            try:
                if self.loses(GitRepository(folder, place.done)):
                    return True
            except UnknownState:
                is_known = False
        return self.fallback and not is_known


def broken_by(call: GitCall, root: Path) -> list[str]:
    """The names of the rules that a call of git breaks."""
    if call.subcommand not in _OPTIONS:
        return []
    arguments = call.arguments(f"{_OPTIONS[call.subcommand]} help|h")
    # `--h` is short for `--hard`, which comes first; git does not abbreviate `--help`.
    if arguments.has("help", "dry-run", "patch"):
        return []
    risks = (*_to_refs(call, arguments), *_to_files(call, arguments, root))
    return [risk.rule for risk in risks if risk.is_real(call.place)]


def _to_refs(call: GitCall, arguments: Arguments) -> Iterator[Risk]:
    has, operands = arguments.has, arguments.operands
    match call.subcommand:
        case "push" | "send-pack":
            refspecs = (*operands, *_remote_settings(call, "push"))
            settings = _remote_settings(call, "mirror")
            mirrors = has("mirror") or any(value.lower() not in _FALSE for value in settings)
            forced = any(refspec.startswith("+") for refspec in refspecs)
            deleted = any(re.match(r"\+?:.", refspec) for refspec in refspecs)
            yield Risk("force-push", forced or mirrors or has("force", "force-with-lease"))
            yield Risk("remote-branch-delete", deleted or mirrors or has("delete", "prune"))
        case "fetch":
            specs = (each for each in operands[1:] if has("force") or each.startswith("+"))
            branches = [each.partition(":")[2].removeprefix("refs/heads/") for each in specs]
            if named := [name for name in branches if name and not name.startswith("refs/")]:
                yield Risk("branch-overwrite", False, lambda r: r.would_orphan(named))
        case "reset" if has("keep", "merge"):
            yield Risk("branch-overwrite", False, lambda r: losses.by_moving(r, r.branch, operands))
        case "branch" if has("D") or (has("delete") and has("force")):
            is_indirect = "-" in operands or "@" in " ".join(operands)  # As in `-` and `@{-1}`.
            if operands and not (is_indirect or has("remotes")):
                yield Risk("branch-force-delete", True, lambda r: r.would_orphan(operands))
            else:
                yield Risk("branch-force-delete", True)
        case "branch" if operands and (has("M", "C") or (has("force") and has("move", "copy"))):
            yield _overwriting(operands[-1], operands[:-1])
        case "branch" if operands and has("force"):
            yield _overwriting(operands[0], operands[1:])
        case "checkout" | "switch" | "worktree" if has("B", "force-create"):
            branch = arguments.values.get("B") or arguments.values.get("force-create", "")
            yield _overwriting(branch, operands[2:] if call.subcommand == "worktree" else operands)
        case "update-ref" if has("d") and operands:
            yield Risk("branch-force-delete", operands[0].startswith("refs/heads/"))
            yield Risk("stash-destroy", operands[0] == "refs/stash")
        case "update-ref" if operands[1:] and operands[0].startswith("refs/heads/"):
            yield _overwriting(operands[0].removeprefix("refs/heads/"), operands[1:2])
        case "reflog" if operands:  # The stash is a reflog, which expires only if given an age.
            drops = operands[0] in ("delete", "drop") or has("expire", "expire-unreachable")
            names_stash = any(re.match(r"(refs/)?stash(@|$)", each) for each in operands)
            yield Risk("stash-destroy", drops and (names_stash or has("all")))
        case "stash" if call.words[:1] in (("drop",), ("clear",)):
            has_stash = partial(GitRepository.has_commit, name="refs/stash")
            yield Risk("stash-destroy", True, None if call.place.done else has_stash)
        case "rebase":
            yield Risk("rebase-skip", has("skip"))
            if (onto := arguments.values.get("onto")) and operands:
                rebases = partial(losses.by_rebasing, onto=onto, operands=operands)
                yield Risk("branch-overwrite", False, rebases)


def _overwriting(branch: str, start: tuple[str, ...]) -> Risk:
    return Risk("branch-overwrite", False, lambda r: losses.by_moving(r, branch, start))


def _to_files(call: GitCall, arguments: Arguments, root: Path) -> Iterator[Risk]:
    has, operands = arguments.has, arguments.operands
    discarding = partial(Risk, "discard-all-worktree")
    needs_force = call.config.get("clean.requireforce", "1").lower() not in _FALSE
    match call.subcommand:
        case "reset" if has("hard"):
            yield Risk("hard-reset", True, lambda r: losses.by_resetting(r, operands))
        case "read-tree" if has("reset") and has("u"):
            yield Risk("hard-reset", True, lambda r: losses.by_forcing(r, operands))
        case "clean" if has("force") or not needs_force:
            yield Risk("force-clean", True, lambda r: losses.by_cleaning(r, arguments))
        case "checkout":
            names_files = bool(arguments.paths or operands[1:]) or has("pathspec-from-file")
            whole = _is_everything(arguments.paths or operands, root)
            suspect = whole or (has("force") and not names_files)
            yield discarding(suspect, lambda r: losses.by_checking_out(r, arguments))
        case "checkout-index":
            yield discarding(has("force") and has("all") and not has("prefix", "temp"))
        case "restore" if has("worktree") or not has("staged"):
            restores = partial(losses.by_restoring, pathspecs=operands, staged=has("staged"))
            yield discarding(_is_everything(operands, root), restores)
        case "switch" if has("force", "discard-changes"):
            yield discarding(True, lambda r: losses.by_forcing(r, operands))
        case "rm" if has("force") and not has("cached"):
            removes = partial(losses.by_restoring, pathspecs=operands, staged=True)
            yield discarding(_is_everything(operands, root), removes)
        case "apply" if has("reverse") and not has("cached", "check", "stat", "numstat", "summary"):
            if call.fed_by and call.fed_by.subcommand == "diff":  # A patch in a file is a backup.
                diff = call.fed_by.arguments("cached|staged")
                if has("index") or not diff.has("cached"):
                    yield discarding(False, lambda r: losses.by_reversing(r, diff, has("index")))
        case "worktree" if has("force") and operands[:1] == ("remove",):
            tree = operands[-1]
            yield discarding(
                True, lambda r: losses.by_removing_worktree(GitRepository(r.folder / tree))
            )
        case "submodule" if operands:
            yield discarding(operands[0] in ("update", "deinit") and has("force"))


def _remote_settings(call: GitCall, name: str) -> list[str]:
    pattern = rf"remote\..+\.{name}"
    return [value for key, value in call.config.items() if re.fullmatch(pattern, key)]


def _is_everything(pathspecs: tuple[str, ...], root: Path) -> bool:
    """Whether pathspecs take in the whole of the working directory or of the project."""
    included = [pathspec for pathspec in pathspecs if not _EXCLUSION.match(pathspec)]
    for pathspec in filter(None, included):
        path = posixpath.normpath(_HERE.sub(".", _MAGIC.sub("", pathspec)))
        folder = re.sub(r"((^|/)\*+)+$", "", path)
        if re.fullmatch(r"(\.\.?/?)*", folder) or root.is_relative_to(folder):
            return True
    return bool(pathspecs) and not included  # Exclusions alone stand for all the rest.
