"""Run tasks on threads or on Ray, and give their results in order."""

import logging
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import numpy as np
from safetensors.numpy import load_file, save
from threadpoolctl import ThreadpoolController

from sitesmith.errors import InputError, require_range
from sitesmith.io.files import replacing

log = logging.getLogger(__name__)

Result = TypeVar("Result")
Arrays = dict[str, np.ndarray]

# Tasks in flight for each worker: enough to hide uneven tasks, few enough that results do not pile up.
_AHEAD = 4


class Workers:
    """Runs tasks one after another. Subclasses spread them out, with the same results."""

    count = 1

    def map(self, function: Callable[..., Result], tasks: Iterable[Any], *shared: Any) -> Iterator[Result]:
        """`function(task, *shared)` for each task, in order. `shared` travels to the workers once."""
        return (function(task, *shared) for task in tasks)

    def map_in_batches(self, function: Callable[..., Result], tasks: Sequence[Any], *shared: Any) -> Iterator[Result]:
        """`map` for tasks too small to send one by one."""
        size = max(1, len(tasks) // (_AHEAD * self.count))
        batches = (tasks[first : first + size] for first in range(0, len(tasks), size))
        return chain.from_iterable(self.map(_call_each, batches, function, *shared))

    def map_nested(self, function: Callable[..., Result], tasks: Sequence[Any], *shared: Any) -> Iterator[Result]:
        """`map` for a function whose last argument is workers. Few tasks run in turn, each with all the workers."""
        if len(tasks) >= _AHEAD * self.count:
            return self.map(function, tasks, *shared, SERIAL)
        return (function(task, *shared, self) for task in tasks)

    def map_saved(
        self,
        function: Callable[..., Arrays],
        tasks: Sequence[Any],
        *shared: Any,
        folder: Path | None,
        nested: bool = False,
    ) -> Iterator[Arrays]:
        """`map` that keeps each result in `folder`, under a key made from its inputs, and never runs a task twice."""
        run: Callable[..., Iterator[Any]] = self.map_nested if nested else self.map
        if folder is None:
            yield from run(function, tasks, *shared)
            return
        import joblib

        common = joblib.hash((function.__name__, shared))
        paths = [folder / f"{function.__name__}-{joblib.hash((common, task))}.safetensors" for task in tasks]
        missing = {path: task for path, task in zip(paths, tasks, strict=True) if not path.exists()}
        if len(missing) < len(set(paths)):
            log.info(f"{len(set(paths)) - len(missing):,} of {len(set(paths)):,} tasks are already done, in {folder}.")
        fresh = zip(missing, run(_Outcome(function), list(missing.values()), *shared), strict=True)
        unsaved = set(missing)
        for path in paths:
            if path in unsaved:
                unsaved.remove(path)
                if failure := _save(*next(fresh)):
                    for later in islice(fresh, _AHEAD * (self.count - 1)):  # other workers have done these
                        _save(*later)
                    raise failure
            yield load_file(path)

    def _in_order(
        self, tasks: Iterable[Any], submit: Callable[[Any], Any], collect: Callable[[Any], Result], cancel: Callable
    ) -> Iterator[Result]:
        pending: deque[Any] = deque()
        try:
            for task in tasks:
                pending.append(submit(task))
                if len(pending) >= _AHEAD * self.count:
                    yield collect(pending.popleft())
            while pending:
                yield collect(pending.popleft())
        finally:
            for future in pending:
                cancel(future)


SERIAL = Workers()


class _Threads(Workers):
    def __init__(self, pool: ThreadPoolExecutor, count: int) -> None:
        self._pool, self.count = pool, count

    def map(self, function: Callable[..., Result], tasks: Iterable[Any], *shared: Any) -> Iterator[Result]:
        return self._in_order(
            tasks, lambda task: self._pool.submit(function, task, *shared), lambda f: f.result(), lambda f: f.cancel()
        )


class _Ray(Workers):
    def __init__(self, ray: Any) -> None:
        self._ray = ray
        self.count = max(1, int(ray.cluster_resources().get("CPU", 1)))
        self._call = ray.remote(num_cpus=1)(_call_on_one_core)

    def map(self, function: Callable[..., Result], tasks: Iterable[Any], *shared: Any) -> Iterator[Result]:
        stored = self._ray.put(shared)
        return self._in_order(
            tasks, lambda task: self._call.remote(function, task, stored), self._get, self._ray.cancel
        )

    def _get(self, reference: Any) -> Any:
        try:
            return self._ray.get(reference)
        except self._ray.exceptions.RayTaskError as error:
            if isinstance(error.cause, InputError):
                raise error.cause from None
            raise


class _Outcome(NamedTuple):
    """A task that gives its error as its result."""

    function: Callable[..., Arrays]

    def __call__(self, *arguments: Any) -> Arrays | Exception:
        try:
            return self.function(*arguments)
        except Exception as error:
            return error


def _save(path: Path, outcome: Arrays | Exception) -> Exception | None:
    if isinstance(outcome, Exception):
        return outcome
    with replacing(path) as partial:
        partial.write_bytes(save({name: np.array(value, order="C") for name, value in outcome.items()}))
    return None


def _call_each(tasks: Sequence[Any], function: Callable[..., Result], *shared: Any) -> list[Result]:
    return [function(task, *shared) for task in tasks]


def _call_on_one_core(function: Callable[..., Result], task: Any, shared: tuple[Any, ...]) -> Result:
    with _one_blas_thread():
        return function(task, *shared)


def _one_blas_thread() -> Any:
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _thread_pools(modules_loaded: int) -> ThreadpoolController:
    """Finding the loaded BLAS libraries takes milliseconds, so it is redone only after an import."""
    return ThreadpoolController()


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def start_workers(threads: int | None = None, ray: str | None = None) -> Iterator[Workers]:
    """Threads by default; Ray if `ray` is `local`, `auto` or an address, or inside a Ray job.

    BLAS is held to one thread, so that its rounding does not depend on the number of workers.
    """
    require_range("--threads", threads, 1, 4096)
    count = threads or usable_cores()
    if ray is None and "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ:
        ray = "auto"
    with _one_blas_thread():
        if ray is not None:
            from sitesmith.parallel.ray_session import ray_session

            with ray_session(ray, count) as module:
                yield _Ray(module)
        elif count == 1:
            yield SERIAL
        else:
            pool = ThreadPoolExecutor(count)
            try:
                yield _Threads(pool, count)
            finally:
                pool.shutdown(wait=False, cancel_futures=True)
