"""Work that runs on the host's own event loop."""

import asyncio
import gc
import threading
from contextlib import closing

from plainhook.background import Background


def test_work_cancelled_before_it_starts_leaves_no_warning(recwarn):
    release = threading.Event()

    async def hold_the_loop():
        release.wait(30)

    with closing(Background()) as background:
        background.spawn(hold_the_loop())
        assert background.spawn(asyncio.sleep(30)).cancel()
        release.set()
        background.spawn(asyncio.sleep(0)).result(30)
    gc.collect()
    assert [str(each.message) for each in recwarn if "never awaited" in str(each.message)] == []


def test_an_awaitable_that_is_no_coroutine_is_run_too():
    class Answer:
        def __await__(self):
            return asyncio.sleep(0, "done").__await__()

    with closing(Background()) as background:
        assert background.spawn(Answer()).result(30) == "done"
