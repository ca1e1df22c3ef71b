"""/health and Prometheus /metrics. Neither names a chat or a person."""

import asyncio
from collections.abc import Callable, Iterator
from http import HTTPStatus

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from moodbayes.chat.runtime import Runtime
from moodbayes.server.backlog import Backlog
from moodbayes.services import diagnosis
from moodbayes.storage.errors import StorageError

_DATABASE_SECONDS = 3


class Monitor(Collector):
    def __init__(self, runtime: Runtime, backlog: Backlog, is_receiving: Callable[[], bool]) -> None:
        self._runtime = runtime
        self._backlog = backlog
        self._is_receiving = is_receiving
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)
        self.site = web.Application()
        self.site.add_routes([web.get("/health", self._health), web.get("/metrics", self._metrics)])

    def collect(self) -> Iterator[Metric]:
        handled = CounterMetricFamily("moodbayes_updates", "Updates handled.", labels=["handler", "outcome"])
        for labels, number in self._runtime.handled.items():
            handled.add_metric(labels, number)
        yield handled
        yield CounterMetricFamily(
            "moodbayes_turned_away", "Updates past a limit on waiting ones.", self._backlog.refused
        )
        yield GaugeMetricFamily("moodbayes_in_hand", "Updates waiting or being handled.", self._backlog.size)
        yield GaugeMetricFamily("moodbayes_receiving", "1 while updates can come in.", self._is_receiving())

    async def _health(self, _request: web.Request) -> web.Response:
        checks = {"database": True, "receiving": self._is_receiving()}
        try:
            await asyncio.wait_for(self._runtime.read(diagnosis.ping), _DATABASE_SECONDS)
        except (StorageError, TimeoutError):
            checks["database"] = False
        return web.json_response(
            checks, status=HTTPStatus.OK if all(checks.values()) else HTTPStatus.SERVICE_UNAVAILABLE
        )

    async def _metrics(self, _request: web.Request) -> web.Response:
        return web.Response(body=generate_latest(self._registry), headers={"Content-Type": CONTENT_TYPE_LATEST})
