"""Structural search, and refactoring in two steps: a preview, and then exactly that."""

from plainhook import Context, Refused, Tool, ToolCall, ToolResult, hookimpl
from plainhook_ast import schemas
from plainhook_ast.commit import Committer
from plainhook_ast.display import counted, printable
from plainhook_ast.errors import AstError
from plainhook_ast.plans import Plans

_SEARCH = (
    "Find code by its syntax tree, whatever its layout and never inside comments or strings: "
    "console.log($$$ARGS) finds every such call. Lines and columns count from 1. It writes nothing."
)
_REPLACE = (
    "Preview a structural rewrite, such as console.log($$$ARGS) to logger.info($$$ARGS). It writes "
    "nothing: it returns the diff and a planId. Read the diff, then give ast_grep_apply the "
    "planId. Brackets are added where precedence needs them. An unsafe match is listed and left."
)
_APPLY = (
    "Write exactly the diff that ast_grep_replace previewed. A plan works once, in the session "
    "that made it, and writes nothing if any of its files has changed since."
)


class Ast:
    """The `ast` plugin. Command hooks load it too, so slow imports wait for the first call."""

    Options = schemas.AstOptions

    def __init__(self, context: Context) -> None:
        self._context = context
        self._plans = Plans(context.options.limits.plan_ttl_seconds)
        self._committer = Committer(context.root, context.store)
        self._committer.recover()

    @hookimpl
    def register_tools(self) -> list[Tool]:
        """Offer `ast_grep_search`, `ast_grep_replace` and `ast_grep_apply`."""
        limits = self._context.options.limits
        search, replace = schemas.search_schema(limits), schemas.replace_schema(limits)
        return [
            Tool("ast_grep_search", _SEARCH, search, self._run, effect="read"),
            Tool("ast_grep_replace", _REPLACE, replace, self._run, effect="read"),
            Tool("ast_grep_apply", _APPLY, schemas.APPLY, self._run),
        ]

    async def _run(self, call: ToolCall) -> ToolResult:
        from plainhook_ast.preview import preview
        from plainhook_ast.search import search

        try:
            if call.name == "ast_grep_search":
                return await search(self._context, call)
            if call.name == "ast_grep_replace":
                return await preview(self._context, self._plans, call)
            return await self._apply(call)
        except Refused as refusal:
            raise AstError("PERMISSION_DENIED", str(refusal)) from None

    async def _apply(self, call: ToolCall) -> ToolResult:
        import asyncio

        from plainhook_ast.engine import Engine

        plan = self._plans.get(call.arguments["planId"], call.session_id)
        names = [change.before.name for change in plan.changes]
        diffs = {change.before.name: printable(change.diff) for change in plan.changes}
        await self._context.ask(call, "edit", names, diffs=diffs)
        try:
            await Engine.checked(self._context.root)
        except AstError as error:
            raise AstError("STALE_PLAN", f"the engine has changed: {error.reason}") from None

        def write() -> None:  # A thread runs to its end, even if the call is cancelled.
            with self._plans.claim(plan.id, call.session_id):
                self._committer.commit(plan, call.cancelled)

        await asyncio.to_thread(write)
        text = "\n".join([f"Applied the plan to {counted(len(names), 'file')}:", *names])
        metadata = {"planId": plan.id, "files": [{"file": name} for name in names]}
        return ToolResult(printable(text), metadata=metadata, verbatim=True)
