"""Workers that are reused from file to file, and replaced when they crash."""

import pickle
import threading
import time
from collections.abc import Generator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed

from ...core.errors import InputError
from ...core.files import remove_unfinished
from ...core.threads import thread_count
from .tasks import Outcome, Settings, Task
from .worker import Worker, WorkerLostError

MOST_JOBS_BY_DEFAULT = 8  # each holds a whole scene in memory

Results = Generator[tuple[Task, Outcome], None, None]


class Pool:
    """Has as many workers as there are threads inside `bake` at once."""

    def __init__(self, pickled_settings: bytes, threads: int, timeout: float | None) -> None:
        self._settings, self._threads, self._timeout = pickled_settings, threads, timeout
        self._lock = threading.Lock()
        self._workers: set[Worker] = set()
        self._idle: list[Worker] = []
        self._is_closed = False

    def bake(self, task: Task, fresh: bool = False) -> Outcome:
        worker = self._take(fresh)
        started = time.perf_counter()
        try:
            outcome = worker.bake(task, self._timeout)
        except WorkerLostError as error:
            self._discard(worker)
            remove_unfinished(task.output, worker.partial)
            if worker.files_done and not worker.timed_out:  # an earlier file may be to blame
                return self.bake(task, fresh=True)
            cause = f"not done after {self._timeout:g} s" if worker.timed_out else error
            return Outcome("failed", f"{task.source}: {cause}", time.perf_counter() - started)
        if worker.timed_out:  # just as it finished
            self._discard(worker)
        else:
            self._idle.append(worker)
        return outcome

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            workers, idle, self._idle = list(self._workers), self._idle, []
        for worker in workers:
            worker.interrupt()
        for worker in workers:
            worker.close() if worker in idle else worker.stop()

    def _take(self, fresh: bool) -> Worker:
        with self._lock:
            if self._is_closed:
                raise CancelledError
            if self._idle and not fresh:
                return self._idle.pop()
            worker = Worker(self._threads)
            self._workers.add(worker)
        try:
            worker.prepare(self._settings)
        except InputError:
            self._discard(worker)
            raise
        return worker

    def _discard(self, worker: Worker) -> None:
        with self._lock:
            self._workers.remove(worker)
        worker.close()


def bake_in_pool(
    tasks: Sequence[Task], settings: Settings, jobs: int | None, timeout: float | None
) -> Results:
    """The outcomes in the order in which they arrive."""
    jobs, threads = share_threads(thread_count(), jobs, len(tasks))
    pool, executor = Pool(pickle.dumps(settings), threads, timeout), ThreadPoolExecutor(jobs)
    try:
        futures = {executor.submit(pool.bake, task): task for task in tasks}
        for future in as_completed(futures):
            yield futures[future], future.result()
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        pool.close()
        executor.shutdown()


def share_threads(threads: int, jobs: int | None, files: int) -> tuple[int, int]:
    """How many workers to run, and how many threads each may use."""
    jobs = min(jobs or min(threads, MOST_JOBS_BY_DEFAULT), files)
    return jobs, max(1, threads // jobs)
