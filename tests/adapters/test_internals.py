"""Canaries: each fails when another package changes a private part that an adapter reads."""

import asyncio
import copy
import inspect
from types import SimpleNamespace

import pytest
from agents import Agent, FunctionTool, Model, RunConfig, Runner, function_tool, handoff
from agents.tool_context import ToolContext
from deepagents import FilesystemMiddleware, SubAgentMiddleware
from deepagents.backends import StateBackend
from langchain_anthropic import ChatAnthropic
from pydantic import BaseModel

from conformance.drivers import langchain as langchain_driver
from conformance.drivers.openai import scripted
from plainhook.adapters.kit import warn_once
from plainhook.adapters.langchain import _internals as langchain
from plainhook.adapters.openai_agents import _internals as openai
from plainhook.adapters.openai_agents import wrap
from support.script import DONE


@pytest.fixture(autouse=True)
def warnings_again():
    warn_once.cache_clear()


def test_the_runners_arguments_are_on_its_stack_and_it_tells_models_of_the_end():
    class Spy(Agent):
        async def get_all_tools(self, context):
            found.append(openai.runner_arguments())
            return []

    async def ended(owner):
        owners.append(owner)

    found, owners, model = [], [], scripted([DONE])
    setattr(model, openai.RUN_END_METHOD, ended)
    config = RunConfig(tracing_disabled=True, group_id="mine")
    asyncio.run(Runner.run(Spy("spy", model=model), "go", run_config=config))
    assert (found[0].config.tracing_disabled, found[0].session_id) == (True, "mine")
    assert owners == [found[0].owner]


def test_a_handoff_knows_its_target():
    first, second = Agent("first"), Agent("second")
    link = handoff(first)
    assert openai.handoff_target(link) is first
    openai.set_handoff_target(link, second)
    assert openai.handoff_target(link) is second


def test_a_function_tool_tells_of_its_errors_and_of_what_validation_changes():
    @function_tool
    def divide(by: int) -> float:
        return 1 / by

    failed, invoker = [], copy.copy(divide).on_invoke_tool
    openai.on_handled_error(invoker, failed.append)
    for by in (0, 1):
        text = f'{{"by": {by}}}'
        context = ToolContext(None, tool_name="divide", tool_call_id=str(by), tool_arguments=text)
        asyncio.run(invoker(context, text))
    assert failed == ["0"]
    assert openai.validation_changes(invoker, "divide", '{"by": "1"}')
    assert not openai.validation_changes(invoker, "divide", '{"by": 1}')


@pytest.mark.skipif(not hasattr(Model, "with_turn_decision"), reason="new in openai-agents 0.30")
def test_a_streams_last_event_holds_the_models_decision():
    from openai.types.responses import ResponseCompletedEvent

    event = Model.with_turn_decision(ResponseCompletedEvent.model_construct(), end_turn=False)
    assert openai.turn_decision(event.model_copy()).end_turn is False


def test_a_wrapped_model_forwards_every_method_that_it_does_not_change():
    changed = {"get_response", "stream_response", openai.RUN_END_METHOD, *openai.NOT_FORWARDED}
    methods = {name for name, member in vars(Model).items() if inspect.isfunction(member)}
    real = scripted([])
    for name in (names := methods - changed | {"of_its_own"}):
        setattr(real, name, object())
    wrapped = wrap(Agent("main", model=real)).model
    assert "close" in names and wrapped is not real
    assert [name for name in names if getattr(wrapped, name) is not getattr(real, name)] == []


def test_deepagents_tools_close_over_their_backend_and_subagents():
    backend = StateBackend()
    for tool in FilesystemMiddleware(backend=backend).tools:
        assert langchain.is_from_deepagents(tool, "filesystem")
        assert langchain.backend_of(tool) is backend
    spec = {"name": "writer", "description": "Writes.", "system_prompt": "Write.", "tools": []}
    spec["model"] = langchain_driver.scripted([], [])
    (task,) = SubAgentMiddleware(backend=backend, subagents=[spec]).tools
    assert langchain.is_from_deepagents(task, "subagents")
    assert list(langchain.subagents_of(task)[0]) == ["writer"]


def test_a_view_holds_all_the_state_of_a_pydantic_object():
    model = ChatAnthropic(model="m", api_key="x")
    view = langchain.view_as(model, type(model))
    for slot in BaseModel.__slots__:
        assert getattr(view, slot) is getattr(model, slot)


def test_what_is_not_found_is_a_warning_that_names_the_public_way(caplog):
    tool = SimpleNamespace(func=lambda: None)
    assert openai.runner_arguments().session_id is None
    assert openai.handoff_target(object()) is None
    openai.on_handled_error(object.__new__(FunctionTool), print)
    assert (langchain.backend_of(tool), langchain.subagents_of(tool)) == (None, ({}, {}))
    hints = ["session_id=", "handoff()", "failure", "backend=", "add PlainhookMiddleware"]
    assert all(hint in message for hint, message in zip(hints, caplog.messages, strict=True))
