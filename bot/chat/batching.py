"""Runs like requests together. Judging one text takes nearly as long as judging a dozen."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batcher(Generic[Item, Result]):
    """A batch is what came in one turn of the event loop, so nothing ever waits for company."""

    def __init__(self, run: Callable[[list[Item]], Awaitable[Sequence[Result]]]) -> None:
        self._run = run
        self._items: list[Item] = []
        self._results: asyncio.Task[Sequence[Result]] | None = None

    async def __call__(self, item: Item) -> Result:
        place = len(self._items)
        self._items.append(item)
        self._results = self._results or asyncio.create_task(self._run_waiting())
        return (await asyncio.shield(self._results))[place]

    async def _run_waiting(self) -> Sequence[Result]:
        items, self._items, self._results = self._items, [], None
        return await self._run(items)
