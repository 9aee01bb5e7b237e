"""The same tasks on a Dask cluster. Each of its workers keeps a pool, so a crash spares it."""

import pickle
from collections.abc import Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from ...core.errors import InputError
from ..console import log
from .pool import Pool, Results, allowed_threads
from .tasks import Outcome, Settings, Task

_pools: dict[str, Pool] = {}
"""On a Dask worker, the pool of each batch that is running."""


def bake_on_cluster(
    tasks: Sequence[Task], settings: Settings, address: str, timeout: float | None
) -> Results:
    try:
        import distributed
    except ModuleNotFoundError:
        raise InputError(
            '--scheduler needs Dask: run `pip install ".[cluster]"` in the project\'s folder, '
            "and use the drm-lights command"
        ) from None
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: cannot reach the scheduler: {error}") from None
    batch = uuid4().hex
    with client:
        if not client.nthreads():
            log.info("Waiting for a worker to join %s", address)
        # Unlike scattered data, the result of a task is made again if its worker dies.
        shared = client.submit(bytes, pickle.dumps(settings), key=f"settings-{batch}")
        futures = client.map(
            _bake,
            [str(task.source.absolute()) for task in tasks],
            [str(task.output.absolute()) for task in tasks],
            key=[f"bake-{batch}-{number}" for number in range(len(tasks))],
            settings=shared,
            batch=batch,
            timeout=timeout,
        )
        task_of = dict(zip(futures, tasks, strict=True))
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                task = task_of.pop(future)
                try:
                    outcome = future.result()
                except distributed.KilledWorker:
                    outcome = Outcome("failed", f"{task.source}: every worker that tried it died")
                except (CancelledError, OSError):
                    raise InputError(f"{address}: lost the connection to the scheduler") from None
                future.release()  # or a worker's death would have its finished files baked again
                yield task, outcome
        finally:
            if client.status == "running" and client.scheduler:
                with suppress(OSError):
                    client.cancel(list(task_of))
                    client.run(_close_pool, batch, on_error="ignore")


def _bake(source: str, output: str, settings: bytes, batch: str, timeout: float | None) -> Outcome:
    # Dask runs one task for each core that it was given.
    pool = _pools.setdefault(batch, Pool(settings, allowed_threads(1), timeout))
    return pool.bake(Task(Path(source), Path(output)))


def _close_pool(batch: str) -> None:
    if pool := _pools.pop(batch, None):
        pool.close()
