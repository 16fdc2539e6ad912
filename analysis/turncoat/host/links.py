"""Links, and the socket that they lead to. Their key and port stay in the cache, so that the data can be shared."""

import base64
import hmac
import json
import os
import secrets
import socket
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from turncoat.cache import cache_entry
from turncoat.errors import InputError
from turncoat.files import sha256, write_atomically

VERSION = 1


class Links:
    """Listens at once. A folder that is ``resumed`` keeps its key, and its port unless another is given."""

    def __init__(self, out: Path, *, resumed: bool, address: str, port: int | None, url: str | None) -> None:
        with cache_entry("host") as folder:
            folder.chmod(0o700)
            file = folder / f"{sha256(os.fsencode(out.resolve()))[:32]}.json"
            kept = _read(file) if resumed else None
            #: Whether links that were given out for this folder no longer work.
            self.renewed = resumed and kept is None
            self._key, last_port = kept or (secrets.token_bytes(32), 0)
            self.socket = _listen(address, last_port if port is None else port)
            address, port = self.socket.getsockname()[:2]
            write_atomically(file, json.dumps({"version": VERSION, "key": self._key.hex(), "port": port}))
        name = socket.gethostname() if address in ("0.0.0.0", "::") else f"[{address}]" if ":" in address else address
        self.base = url.rstrip("/") if url else f"http://{name}:{port}"
        self.in_the_clear = address not in ("127.0.0.1", "::1") and not self.base.startswith("https:")

    def token(self, *whose: object) -> str:
        """145 bits, in letters and digits, which no mail program breaks or trims."""
        return base64.b32encode(hmac.digest(self._key, repr(whose).encode(), "sha256")).decode()[:29].lower()


def check_url(url: str | None) -> None:
    with suppress(ValueError):
        parts = urlsplit(url or "")
        if url is None or (parts.scheme in ("http", "https") and parts.hostname and not {*url} & {*"?# "}):
            return
    raise InputError("--url is where browsers reach this server. Write it as in https://lab.example.org/avalon.")


def _read(file: Path) -> tuple[bytes, int] | None:
    with suppress(OSError, ValueError, LookupError, TypeError):
        kept = json.loads(file.read_bytes())
        if len(key := bytes.fromhex(kept["key"])) == 32:
            return key, int(kept["port"])
    return None


def _listen(address: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        why = os.strerror(number) if number > 0 else "no such address"
        raise InputError(
            f"Cannot listen on {address}{f', port {port}' * bool(port)} ({why}). "
            "Stop what uses that port, or give another --port or --listen."
        ) from None
    # Connections inherit this. Without it, a short reply can wait 40 ms for the one before it to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
