"""Reach a scheduler, and make sure that its workers can grade, before any work is sent."""

import asyncio
from typing import TYPE_CHECKING

from pengrade.backends.cluster import worker
from pengrade.errors import PengradeError

if TYPE_CHECKING:
    from distributed import Client

_CONNECT_SECONDS = 3
_RECONNECT_SECONDS = 15


def connect(address: str) -> "Client":
    """A tls:// address takes its certificates from Dask's own configuration."""
    try:
        from distributed import Client
    except ImportError as error:
        raise PengradeError(
            "--scheduler needs Dask. In pengrade's folder, run `pip install '.[cluster]'`."
        ) from error
    try:
        # A Client that fails to start takes seconds to close, and prints a traceback as it does.
        asyncio.run(_knock(address))
        return Client(address, timeout=_RECONNECT_SECONDS, set_as_default=False, name="pengrade")
    except Exception as error:
        raise PengradeError(
            f"Cannot reach a Dask scheduler at {address} ({error.__cause__ or error}). Check that "
            "`dask scheduler` is running there, and that both ends have the same TLS settings."
        ) from error


async def _knock(address: str) -> None:
    from distributed import Security
    from distributed.comm import core

    settings = Security().get_connection_args("client")
    await (await core.connect(address, timeout=_CONNECT_SECONDS, **settings)).close()


def check_workers(client: "Client", address: str) -> int:
    """How many submissions the workers can take at once."""
    threads: int = sum(client.nthreads().values())
    if not threads:
        raise PengradeError(
            f"The scheduler at {address} has no workers. Start one with `dask worker {address}`."
        )
    for name, build in client.run(worker.build, on_error="return").items():
        # An OSError is a worker that has just gone, which the batch can do without.
        if isinstance(build, Exception) and not isinstance(build, OSError):
            raise PengradeError(
                f"The worker at {name} cannot import this version of pengrade ({build}). "
                "Install the same one on the workers, and restart them."
            )
        if isinstance(build, str) and build != worker.build():
            raise PengradeError(f"{name}: {worker.mismatch(build, worker.build())}")
    return threads
