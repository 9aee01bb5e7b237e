"""A Blender process that bakes the files it is sent: both ends of its pipes.

`multiprocessing` cannot serve here. It starts `sys.executable`, which inside Blender has no bpy.
"""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ...core.errors import InputError
from ...core.files import PARTIAL
from ..blender import blender
from ..stopping import stopped_by
from .tasks import Outcome, Task, perform

_GREETING = b"drm-lights worker "
_SECONDS_TO_STOP = 5


class WorkerLostError(Exception):
    """The process is gone, or no longer to be trusted. The message says why."""


class Worker:
    def __init__(self, threads: int) -> None:
        self.files_done = 0
        self.timed_out = False
        self.partial = ""
        """How the names of its unfinished files start."""
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        limits = dict.fromkeys(("DRM_LIGHTS_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
        self._process = subprocess.Popen(
            _command(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=os.environ | limits,
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout

    def prepare(self, pickled_settings: bytes) -> None:
        """Wait until Blender is up. If it does not come up, no file could be baked."""
        for line in self._replies:  # Blender's own banner comes first
            if _GREETING in line:
                self.partial = line.partition(_GREETING)[2].strip().decode()
                break
        try:
            if refusal := self._ask(pickled_settings):
                raise InputError(refusal)
        except WorkerLostError as error:
            raise InputError(f"a worker did not start: {error}") from None

    def bake(self, task: Task, timeout: float | None) -> Outcome:
        watchdog = threading.Timer(min(timeout or 0, threading.TIMEOUT_MAX), self._time_out)
        if timeout:
            watchdog.start()
        try:
            reply: Outcome | str = self._ask(task)
        finally:
            watchdog.cancel()
        if isinstance(reply, str):
            raise WorkerLostError(reply)
        self.files_done += 1
        return reply

    def interrupt(self) -> None:
        """Ask the process to drop its file, which leaves nothing half written."""
        self._process.terminate()

    def stop(self) -> None:
        self.interrupt()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_SECONDS_TO_STOP)
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.stop()
        for file in (self._requests, self._replies, self._log):
            with suppress(OSError):
                file.close()

    def _ask(self, request: object) -> Any:
        start = os.fstat(self._log.fileno()).st_size if self.files_done else 0
        try:
            _send(request, self._requests)
            return pickle.load(self._replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            status = self._process.wait()
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        self._log.seek(start)
        last_words = self._log.read().decode(errors="replace").strip().splitlines()[-1:]
        raise WorkerLostError(": ".join([f"Blender crashed ({cause})", *last_words]))

    def _time_out(self) -> None:
        self.timed_out = True
        self.stop()


def serve() -> None:
    """The other end. It ends when it is told to, or when the process that started it is gone."""
    requests, replies = os.fdopen(0, "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on
    with suppress(EOFError, BrokenPipeError, KeyboardInterrupt), stopped_by(signal.SIGTERM):
        replies.write(b"%s%s\n" % (_GREETING, PARTIAL.encode()))
        replies.flush()
        _answer(requests, replies)
    os._exit(0)  # nothing is left to save, and Blender can hang while it shuts down


def _answer(requests: IO[bytes], replies: IO[bytes]) -> None:
    settings = pickle.loads(pickle.load(requests))
    try:
        with blender():
            from ...core.shading.warm_up import warm_up

            warm_up()  # here, so that compiling does not count toward a file's timeout
    except InputError as error:
        return _send(str(error), replies)
    _send(None, replies)
    while True:
        task = pickle.load(requests)
        try:
            reply: Outcome | str = perform(task, settings)
        except MemoryError:
            reply = "there is not enough memory; fewer --jobs leave more for each file"
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            reply = f"unexpected {error!r} in {Path(place.filename).name}, line {place.lineno}"
        _send(reply, replies)


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


def _command() -> list[str]:
    start = f"import importlib; importlib.import_module({__name__!r}).serve()"
    if (bpy := sys.modules.get("bpy")) and (binary := bpy.app.binary_path):
        options = ["--background", "--disable-autoexec", "--python-exit-code", "1"]
        return [binary, *options, "--python-expr", start]
    # -P keeps the working folder, which holds the user's files, off the module path.
    beside_package = str(Path(__file__).parents[3])
    return [sys.executable, "-P", "-c", f"import sys; sys.path += [{beside_package!r}]; {start}"]
