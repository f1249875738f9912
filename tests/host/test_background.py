"""Work that runs on the host's own event loop."""

import asyncio
import gc
from contextlib import closing

from plainhook._sessions.loop import Background


def test_work_cancelled_before_it_starts_leaves_no_warning(recwarn):
    async def spawn_and_cancel():
        before = asyncio.all_tasks()
        background.spawn(asyncio.sleep(30))
        await asyncio.sleep(0)  # The task now exists, and has yet to take its first step.
        (task,) = asyncio.all_tasks() - before
        assert task.cancel()
        await asyncio.wait([task])

    with closing(Background()) as background:
        background.spawn(spawn_and_cancel()).result(30)
    gc.collect()
    assert [str(each.message) for each in recwarn if "never awaited" in str(each.message)] == []


def test_an_awaitable_that_is_no_coroutine_is_run_too():
    class Answer:
        def __await__(self):
            return asyncio.sleep(0, "done").__await__()

    with closing(Background()) as background:
        assert background.spawn(Answer()).result(30) == "done"
