"""The HTTP side: requests in, results or refusals out, and faults on demand."""

import asyncio
import inspect
import json
import time
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from aiohttp import web
from telegram.ext import ApplicationBuilder

from tests.stand_in import rules, schema
from tests.stand_in.methods import METHODS
from tests.stand_in.refusals import RefusalError, require
from tests.stand_in.world import World

# In a form every other parameter is JSON; these stay strings even when they look like numbers.
_STRINGS = {"text", "caption", "callback_query_id", "inline_query_id", "next_offset", "secret_token"}


@dataclass
class Call:
    method: str
    parameters: dict
    time: float = field(default_factory=time.perf_counter, repr=False)
    status: int | None = None  # None until it is answered.
    description: str = ""
    result: object = field(default=None, repr=False)


@dataclass
class Fault:
    method: str | None
    chat_id: int | None
    times: float
    refusal: RefusalError | None  # None hangs.
    hits: int = 0
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    def end(self):
        """Stop failing, and let hanging requests go through."""
        self.times = 0
        self.ended.set()

    def strikes(self, call):
        in_chat = self.chat_id in (None, call.parameters.get("chat_id"))
        return self.hits < self.times and self.method in (None, call.method) and in_chat


class Telegram(World):
    """`calls` holds every request. `rejections` holds those that were refused, other than by an injected fault.

    `validate=False` skips the check against the API's description, for benchmarks. The other rules always apply.
    """

    def __init__(self, *, username="mood_test_bot", privacy_mode=True, validate=True):
        super().__init__(username, privacy_mode)
        self.token = f"{self.bot['id']}:stand-in_token_that_opens_nothing_00"
        self.validate = validate
        self.calls = []
        self._faults = []
        self._applications = []

    async def __aenter__(self):
        site = web.Application(client_max_size=51 * rules.MEGABYTE)
        site.router.add_route("*", "/bot{token}/{method}", self._serve)
        site.router.add_get("/file/bot{token}/documents/{file_id}", self._download)
        # Cancelling frees the long poll of a bot that was killed.
        self._runner = web.AppRunner(site, access_log=None, handler_cancellation=True, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        origin = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.base_url, self.base_file_url = f"{origin}/bot", f"{origin}/file/bot"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    def builder(self):
        return ApplicationBuilder().token(self.token).base_url(self.base_url).base_file_url(self.base_file_url)

    @asynccontextmanager
    async def polling(self, application, **options):
        """Run an application in this event loop, with the steps and hooks of `run_polling`."""

        async def hook(callback):
            if callback:
                await callback(application)

        async with application:
            await hook(application.post_init)
            await application.updater.start_polling(**options)
            await application.start()
            self._applications.append(application)
            try:
                await self.polled()
                yield application
            finally:
                self._applications.remove(application)
                self.updates.skip_ahead()  # Or the last poll, which repeats its offset, would take three seconds.
                await application.updater.stop()
                await application.stop()
                await hook(application.post_stop)
        await hook(application.post_shutdown)

    async def polled(self, timeout=None):
        """Wait until a bot is polling, as one in a subprocess is once it has started."""
        seen = len(self.calls)
        await self.until(
            lambda: self.updates.is_polled or any(call.method == "getUpdates" for call in self.calls[seen:]),
            timeout,
            "the bot to poll",
        )

    async def settle(self, quiet=0.05, timeout=None):
        """Wait until every update is confirmed and the bot has asked nothing for `quiet` seconds.

        The blocking handlers of an application run by `polling` have also finished by then.
        """
        async with asyncio.timeout(timeout or self.patience):
            seen = None
            while seen != len(self.calls):
                await self.confirmed(timeout)
                for application in self._applications:
                    await application.update_queue.join()
                seen = len(self.calls)
                await asyncio.sleep(quiet)

    def calls_to(self, method):
        return [call for call in self.calls if call.method == method]

    def fail(self, method=None, status=502, *, retry_after=None, reason="", chat=None, times=1):
        """Refuse the next requests: all methods if none is named, and with 429 if `retry_after` is given."""
        if retry_after is None:
            return self._inject(method, chat, times, RefusalError(reason, status))
        return self._inject(
            method, chat, times, RefusalError(f"retry after {retry_after}", 429, retry_after=retry_after)
        )

    def hang(self, method=None, *, chat=None, times=1):
        """Hold the next requests, without carrying them out, until the client gives up or the fault is ended."""
        return self._inject(method, chat, times, None)

    def revoke_token(self):
        self.updates.end_poll(RefusalError(status=401))
        return self.fail(status=401, times=float("inf"))

    def _inject(self, method, chat, times, refusal):
        assert method is None or method in METHODS, f"no such method: {method}"
        self._faults.append(Fault(method, chat and chat.id, times, refusal))
        return self._faults[-1]

    async def _serve(self, request):
        call = Call(request.match_info["method"], {})
        try:
            call.parameters = await _parameters(request)
            self.calls.append(call)
            refusal = await self._suffer_fault(call)
            if refusal is None:
                call.result = await self._carry_out(call, request.match_info["token"])
        except RefusalError as error:
            refusal = error
            self.rejections.append(call)
        call.status, call.description = (refusal.status, str(refusal)) if refusal else (200, "")
        self.wake()
        return web.json_response(refusal.json() if refusal else {"ok": True, "result": call.result}, status=call.status)

    async def _suffer_fault(self, call):
        fault = next((fault for fault in self._faults if fault.strikes(call)), None)
        if fault is None:
            return None
        fault.hits += 1
        if fault.refusal is None:
            self.wake()
            await fault.ended.wait()
        return fault.refusal

    async def _carry_out(self, call, token):
        require(token == self.token, "", 401)
        require(call.method in METHODS, "", 404)
        if self.validate:
            schema.check_request(call.method, call.parameters)
        result = METHODS[call.method](self, call.parameters)
        return await result if inspect.iscoroutine(result) else result

    async def _download(self, request):
        """Faults reach a download only when they name no method."""
        call = Call("download", {"file_id": request.match_info["file_id"]})
        self.calls.append(call)
        refusal = await self._suffer_fault(call)
        data = self.files.get(call.parameters["file_id"]) if request.match_info["token"] == self.token else None
        if self.self_hosted:
            refusal = RefusalError(status=404)
        elif refusal is None and data is None:
            refusal = RefusalError(status=404)
            self.rejections.append(call)
        call.status = refusal.status if refusal else 200
        self.wake()
        return web.json_response(refusal.json(), status=call.status) if refusal else web.Response(body=data)


async def _parameters(request):
    try:
        if request.content_type == "application/json":
            return await request.json()
        form = await request.post()
    except web.HTTPRequestEntityTooLarge:
        raise RefusalError(status=413) from None
    return {name: _decode(name, value) for name, value in [*request.query.items(), *form.items()]}


def _decode(name, value):
    if isinstance(value, web.FileField):
        with value.file:
            return value.filename, value.file.read()
    if name in _STRINGS:
        return value
    try:
        return json.loads(value)
    except ValueError:
        return value
