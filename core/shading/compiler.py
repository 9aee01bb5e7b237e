"""How kernels are compiled, cached on disk and run on all cores."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from llvmlite import binding, ir
from numba.core import caching, cgutils, codegen, event
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])
Task = TypeVar("Task")
Result = TypeVar("Result")

WORTH_A_THREAD = 100_000  # points

log = logging.getLogger("drm_lights")

# Full fastmath would approximate square roots, and so move hard edges, and would drop NaN checks.
_OPTIONS = {"fastmath": {"contract", "nsz"}, "error_model": "numpy", "no_cfunc_wrapper": True}
# Inner functions allocate nothing, so they can do without atomic reference counts.
_INNER_OPTIONS = _OPTIONS | {"no_cpython_wrapper": True, "_nrt": False}


@cache
def cache_folder() -> Path:
    """A writable folder for this version of the kernels.

    numba notices neither a change in another file that a kernel calls, nor an import under
    another package name, so both go into the folder's name. So does the processor: two kinds that
    compile into one shared folder at once could be handed each other's code.
    """
    core = Path(__file__).parents[1]
    processor = f"{binding.get_host_cpu_name()} {codegen.get_host_cpu_features()}"
    digest = hashlib.sha256(f"{__name__} {numba.__version__} {processor}".encode())
    for path in sorted(core.rglob("*.py")):
        source = path.read_bytes()
        if path.parent.name in ("lights", "shading") or b"compiler import" in source:
            digest.update(source)
    root = os.environ.get("DRM_LIGHTS_CACHE") or platformdirs.user_cache_dir("drm-lights", False)
    return Path(root, "kernels", digest.hexdigest()[:16])


def inlined(function: Function) -> Function:
    """Compile a small function into its callers, so that their loops can be vectorized."""
    return cast(Function, numba.njit(forceinline=True, **_INNER_OPTIONS)(function))


def estimated(function: Function) -> Function:
    """`inlined`, for finite numbers, with leave to divide by refining an estimate."""
    options = _INNER_OPTIONS | {"fastmath": {"contract", "nsz", "arcp", "ninf"}}
    return cast(Function, numba.njit(forceinline=True, **options)(function))


def compiled(function: Function) -> Function:
    """Compile a function that only other compiled functions call."""
    return cast(Function, numba.njit(**_INNER_OPTIONS)(function))


def allocating(function: Function) -> Function:
    """`compiled`, for a function that makes arrays."""
    return cast(Function, numba.njit(**_INNER_OPTIONS | {"_nrt": True})(function))


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    # The setting is shared with other extensions, and read only while a cache is made.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
    with suppress(RuntimeError):  # no folder can be written, as in a read-only container
        dispatcher._cache = _Cache(function)
    numba.config.CACHE_DIR = theirs
    return cast(Function, dispatcher)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """What `cache=True` gives, except that a full disk does not stop the work."""

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


@intrinsic  # type: ignore[untyped-decorator]
def private_copy(_: Any, row: Any) -> Any:
    """A record copied to the stack, where LLVM sees that a loop cannot change it or fault on it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        copy = _on_stack(context, builder, row)
        cgutils.raw_memcpy(builder, copy, arguments[0], cgutils.intp_t(row.size), 1)
        return copy

    return row(row), generate


@intrinsic  # type: ignore[untyped-decorator]
def scratch(_: Any, dtype: Any) -> Any:
    """An unset record on the stack, aligned so that no vector straddles two cache lines."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _on_stack(context, builder, signature.return_type)

    return dtype.dtype(dtype), generate


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Ask for a number of a contiguous array ahead of its use. A wrong offset does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        first = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(first, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 2, 1))])  # read, L2, data

    return numba.void(array, numba.intp), generate


def _on_stack(context: Any, builder: Any, record: Any) -> Any:
    # numba's own helper clears the space byte by byte, which takes LLVM a minute to digest.
    with builder.goto_entry_block():
        space = builder.alloca(context.get_data_type(record))
    space.align = 64
    return space


def thread_count() -> int:
    return int(os.environ.get("DRM_LIGHTS_THREADS") or numba.config.NUMBA_DEFAULT_NUM_THREADS)


def in_parallel(work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
    """`work` on each task. numba's own `parallel=True` can abort when two threads use it."""
    tasks = list(tasks)
    if len(tasks) < 2 or (helpers := min(len(tasks), thread_count()) - 1) < 1:
        return [work(task) for task in tasks]
    # The caller works too, and each thread takes its next task itself: a future for each task
    # would cost a tenth of a typical bake.
    waiting, results = enumerate(tasks), {}

    def drain() -> None:
        for index, task in waiting:
            results[index] = work(task)

    with ThreadPoolExecutor(helpers) as pool:
        running = [pool.submit(drain) for _ in range(helpers)]
        drain()
        for future in running:
            future.result()
    return [results[index] for index in range(len(tasks))]


def stretches(count: int) -> list[slice]:
    """Rows in shares for `in_parallel`. Touching new memory is slow, and threads share that too."""
    size = max(WORTH_A_THREAD, count // 16)
    return [slice(start, start + size) for start in range(0, count, size)]


class _Announcer(event.Listener):  # type: ignore[misc]
    """Says once why the first use on a machine takes a while."""

    announced = False

    def on_start(self, started: event.Event) -> None:
        module = started.data["dispatcher"].py_func.__module__
        if not self.announced and module.startswith(__package__):
            self.announced = True
            log.info("Compiling the light kernels for this machine. This happens only once.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
