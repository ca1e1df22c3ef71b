"""An HTTP and SOCKS5 proxy on loopback, which forwards only to loopback."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit


class Proxy:
    async def __aenter__(self):
        self.kinds = set()
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_):
        self._server.close()

    async def _serve(self, reader, writer):
        first = await reader.readexactly(1)
        self.kinds.add("socks5" if first == b"\5" else "http")
        if first == b"\5":
            await reader.readexactly((await reader.readexactly(1))[0])  # The ways to log in that the client offers.
            writer.write(b"\5\0")
            request = await reader.readexactly(10)
            assert request[:8] == b"\5\1\0\1\x7f\0\0\1"
            writer.write(b"\5\0" + request[2:])
            port, begun = int.from_bytes(request[8:]), b""
        else:
            begun = first + await reader.readline()
            port = urlsplit(begun.split()[1].decode()).port
        answers, onward = await asyncio.open_connection("127.0.0.1", port)
        onward.write(begun)
        await asyncio.gather(_copy(reader, onward), _copy(answers, writer))


async def _copy(reader, writer):
    with suppress(ConnectionError):
        while data := await reader.read(1 << 16):
            writer.write(data)
    writer.close()
