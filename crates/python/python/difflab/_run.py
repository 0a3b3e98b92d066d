"""Running an experiment, here or on an executor."""

import warnings
from collections import deque
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, Future
from typing import Any

from tqdm import tqdm

from . import _native
from ._document import Experiment, document
from ._result import Result

_TASKS_IN_FLIGHT = 256
_BYTES_IN_FLIGHT = 1 << 28
"""Bounds on the tasks that are submitted and not yet merged, and so on the driver's memory."""


def run(
    experiment: Experiment,
    *,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool = True,
    cache: bool = True,
) -> Result:
    """Simulates an experiment, with the models that it lists.

    Args:
        experiment: The path of an experiment file or a manifest, or a dict with the file's keys. NumPy arrays and
            pandas tables serve wherever a file does, and a networkx graph serves as `network`.
        overrides: Values by dotted key, as `--set` takes them. `None` removes a key.
        threads: How many threads to use here. The default is all cores.
        executor: Where to send the work instead, such as a Dask client's `get_executor()`. It changes no simulated bit.
        progress: Whether a run of more than a second shows a bar.
        cache: Whether finished work is kept in the user's cache folder, and taken from there.

    Raises:
        ValueError: If the experiment is wrong, with the command line's message.
    """
    study = _native.Study(document(experiment, overrides or {}), predict=False)
    return _compute(study, threads, executor, progress, cache)


def predict(
    experiment: Experiment,
    *,
    overrides: Mapping[str, Any] | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    progress: bool = True,
    cache: bool = True,
) -> Result:
    """Computes an experiment's models without simulating; where it lists none, the best that applies.

    The arguments are those of `run`.
    """
    study = _native.Study(document(experiment, overrides or {}), predict=True)
    return _compute(study, threads, executor, progress, cache)


def _compute(
    study: _native.Study, threads: int | None, executor: Executor | None, progress: bool, cache: bool
) -> Result:
    if threads is not None and (executor is not None or not 1 <= threads <= 1024):
        raise ValueError(f"threads: found {threads}, but it must be from 1 to 1024, and left out with an executor")
    for note in study.notes:
        warnings.warn(note, stacklevel=3)
    layout = "{percentage:3.0f}%|{bar}| {elapsed}, {remaining} left"
    with tqdm(total=study.work, delay=1, leave=False, disable=not progress, bar_format=layout) as bar:
        if executor is None:
            native = study.run(threads or 0, cache, lambda done: bar.update(done - bar.n))
        else:
            native = _spread(_native.Dispatch(study, cache), executor, bar.update)
    # A script prints nothing by itself, and these must not go unseen.
    for remark in native.remarks():
        warnings.warn(remark, stacklevel=3)
    return Result(native, study.readings)


def _spread(dispatch: _native.Dispatch, executor: Executor, advance: Callable[[int], object]) -> _native.Results:
    """Submits tasks a window at a time, and merges their answers in order. Placement and retries are the executor's."""
    pending: deque[Future[bytes]] = deque()
    largest = 1
    try:
        while True:
            while len(pending) < min(_TASKS_IN_FLIGHT, max(4, _BYTES_IN_FLIGHT // largest)):
                if (task := dispatch.next_task()) is None:
                    break
                largest = max(largest, len(task), dispatch.answer_bytes)
                pending.append(executor.submit(_work, task))
            if not pending:
                return dispatch.finish()
            advance(dispatch.accept(pending[0].result()))
            pending.popleft()
    finally:
        for future in pending:
            future.cancel()


def _work(task: bytes) -> bytes:
    return _native.run_task(task)
