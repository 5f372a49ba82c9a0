import re
from copy import copy
from dataclasses import replace
from ssl import SSLContext
from typing import Any

import httpx
from typing_extensions import Self

from ._call import Call, percent_encoded
from ._resource import Resource, Transport, operation
from ._transport import AsyncTransport, SyncTransport
from .access import Keys, Profiles
from .code import Code
from .context import Context
from .documents import Documents
from .errors import DocketError
from .guard import Guard
from .history import History
from .holds import Holds
from .jobs import Jobs
from .ledger import Ledger
from .lineage import Lineage
from .memory import Memory
from .models import Models
from .packs import Packs
from .repository import Repository
from .runner import Runner
from .sessions import Sessions
from .tools import Tools
from .types import Caller


class _Client(Resource[Transport]):
    @property
    def context(self) -> Context[Transport]:
        return Context(self._transport)

    @property
    def code(self) -> Code[Transport]:
        return Code(self._transport)

    @property
    def memory(self) -> Memory[Transport]:
        return Memory(self._transport)

    @property
    def sessions(self) -> Sessions[Transport]:
        return Sessions(self._transport)

    @property
    def packs(self) -> Packs[Transport]:
        return Packs(self._transport)

    @property
    def documents(self) -> Documents[Transport]:
        return Documents(self._transport)

    @property
    def models(self) -> Models[Transport]:
        return Models(self._transport)

    @property
    def runner(self) -> Runner[Transport]:
        return Runner(self._transport)

    @property
    def repository(self) -> Repository[Transport]:
        return Repository(self._transport)

    @property
    def history(self) -> History[Transport]:
        return History(self._transport)

    @property
    def holds(self) -> Holds[Transport]:
        return Holds(self._transport)

    @property
    def tools(self) -> Tools[Transport]:
        return Tools(self._transport)

    @property
    def guard(self) -> Guard[Transport]:
        return Guard(self._transport)

    @property
    def lineage(self) -> Lineage[Transport]:
        return Lineage(self._transport)

    @property
    def jobs(self) -> Jobs[Transport]:
        return Jobs(self._transport)

    @property
    def ledger(self) -> Ledger[Transport]:
        return Ledger(self._transport)

    @property
    def keys(self) -> Keys[Transport]:
        return Keys(self._transport)

    @property
    def profiles(self) -> Profiles[Transport]:
        return Profiles(self._transport)

    @operation
    def me(self) -> Call[Caller]:
        """Describes the caller, and what the server allows it to do."""
        return Call("GET", "/v1/me")

    def profile(self, id: str) -> Self:
        """Returns a client for a profile, sharing this client's connections. It needs a service or auditor key."""
        if not id:
            raise DocketError("invalid_input", "The profile's id is empty")
        return self._with_header("docket-profile", percent_encoded(id))

    def with_grant_secret(self, secret: str) -> Self:
        """Returns a client that can use the grants made with this secret, sharing this client's connections."""
        # httpx would refuse such a header later, with the secret in its message.
        if not re.fullmatch("[!-~]([ -~]*[!-~])?", secret):
            raise DocketError("invalid_input", "The secret must be printable ASCII, with no space at either end")
        return self._with_header("docket-grant-secret", secret)

    def _with_header(self, name: str, value: str) -> Self:
        client = copy(self)
        client._transport = replace(self._transport, headers={**self._transport.headers, name: value})
        return client


class Docket(_Client[SyncTransport]):
    """A blocking client for a Docket server.

    `timeout` is in seconds. Pass `tls` to use a private certificate authority or a client certificate.
    """

    def __init__(self, base_url: str, *, key: str, timeout: float | None = 60, tls: SSLContext | None = None) -> None:
        super().__init__(SyncTransport(httpx.Client(**_settings(base_url, key, timeout, tls))))

    def close(self) -> None:
        self._transport.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncDocket(_Client[AsyncTransport]):
    """The asynchronous version of `Docket`. Use `await` for calls and `async for` for paged lists."""

    def __init__(self, base_url: str, *, key: str, timeout: float | None = 60, tls: SSLContext | None = None) -> None:
        super().__init__(AsyncTransport(httpx.AsyncClient(**_settings(base_url, key, timeout, tls))))

    async def aclose(self) -> None:
        await self._transport.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


def _settings(base_url: str, key: str, timeout: float | None, tls: SSLContext | None) -> dict[str, Any]:
    if not re.fullmatch(r"https?://[^\s/?#@]+(/[^\s?#]*)?", base_url):
        raise DocketError("invalid_input", "The base URL must be http(s)://HOST[:PORT][/PATH]")
    # httpx would refuse such a header later, with the key in its message.
    if not re.fullmatch("[!-~]+", key):
        raise DocketError("invalid_input", "The key is empty, or has a space, a line break or a non-ASCII character")
    return {
        "base_url": base_url,
        "headers": {"authorization": f"Bearer {key}", "user-agent": "docket-python"},
        "timeout": timeout,
        "verify": tls or True,
        # Proxies, .netrc and certificates from the environment are ignored, so the key goes only to the given address.
        "trust_env": False,
    }
