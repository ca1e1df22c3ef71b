"""Requests to the Bot API over aiohttp, which costs a fraction of the processor time that httpx does."""

import asyncio
import json
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
from httpx import create_ssl_context
from telegram.error import NetworkError, TimedOut
from telegram.request import BaseRequest, RequestData
from yarl import URL

from moodbayes.errors import MoodbayesError

_CONNECT_SECONDS = 10
_READ_SECONDS = 15
_UPLOAD_SECONDS = 120
_CONNECTIONS = 256


class Transport(BaseRequest):
    """Its errors name a kind and no more: the address holds the token, and an answer may hold people's text."""

    def __init__(self, base_url: str) -> None:
        self.token_refused = asyncio.Event()
        self._proxy = _proxy_for(base_url)
        self._is_encrypted = base_url.startswith("https:")
        self._session: aiohttp.ClientSession | None = None

    @property
    def read_timeout(self) -> float:
        return _READ_SECONDS

    async def initialize(self) -> None:
        if self._session is None:
            # The same certificates as python-telegram-bot trusts; some systems give Python none.
            connector = aiohttp.TCPConnector(
                limit=_CONNECTIONS, ssl=create_ssl_context() if self._is_encrypted else True
            )
            self._session = aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())

    async def shutdown(self) -> None:
        session, self._session = self._session, None
        if session:
            await session.close()

    async def do_request(
        self,
        url: str,
        method: str,
        request_data: RequestData | None = None,
        read_timeout: Any = None,
        write_timeout: Any = None,
        connect_timeout: Any = None,
        pool_timeout: Any = None,
    ) -> tuple[int, bytes]:
        if self._session is None:
            raise NetworkError("the bot has stopped")
        patience = read_timeout if isinstance(read_timeout, int | float) else _READ_SECONDS
        timeout = aiohttp.ClientTimeout(patience + _UPLOAD_SECONDS, sock_connect=_CONNECT_SECONDS, sock_read=patience)
        try:
            async with self._session.request(
                method, url, data=_form(request_data), proxy=self._proxy, timeout=timeout
            ) as response:
                if response.status == HTTPStatus.UNAUTHORIZED:
                    self.token_refused.set()
                return response.status, await response.read()
        except TimeoutError:
            raise TimedOut from None
        except aiohttp.ClientError as error:
            raise NetworkError(type(error).__name__) from None

    @staticmethod
    def parse_json_payload(payload: bytes) -> dict[str, Any]:
        try:
            answer = json.loads(payload.decode(errors="replace"))
        except ValueError:
            answer = None
        if not isinstance(answer, dict) or "ok" not in answer:
            raise NetworkError("the answer is not the Bot API's")
        if isinstance(sent := answer.get("result"), dict):
            # The bot needs only the id of what it sent. Parsing these would be a tenth of a verdict's cost.
            for echoed in ("reply_to_message", "reply_markup", "entities"):
                sent.pop(echoed, None)
        return answer


def _form(request: RequestData | None) -> aiohttp.FormData | aiohttp.BytesPayload | None:
    if request is None:
        return None
    if not request.contains_files:
        # yarl encodes in C; FormData's own way takes a tenth of a verdict's time.
        fields = URL.build(query=request.json_parameters).raw_query_string
        return aiohttp.BytesPayload(fields.encode(), content_type="application/x-www-form-urlencoded")
    form = aiohttp.FormData(request.json_parameters, quote_fields=False)
    for field, (name, content, media_type) in request.multipart_data.items():
        form.add_field(field, content, filename=name, content_type=media_type)
    return form


def _proxy_for(url: str) -> str | None:
    """From HTTPS_PROXY, ALL_PROXY and NO_PROXY, read once: aiohttp would read them for every request."""
    address, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(address.hostname or ""):
        return None
    if proxy.startswith("socks"):
        raise MoodbayesError("A SOCKS proxy is set, but the bot needs an HTTP one: set HTTPS_PROXY=http://HOST:PORT.")
    return proxy if "://" in proxy else f"http://{proxy}"
