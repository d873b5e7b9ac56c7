"""Make runs on an existing Dask cluster. Its scheduler makes a dead worker's runs again, with the same results."""

import logging
import pickle
import queue
import re
import time
from collections.abc import Callable
from concurrent.futures import CancelledError
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

from pacproof.errors import InputError
from pacproof.parallel import in_parallel
from pacproof.processes import can_fork
from pacproof.properties.audit.trial import describe
from pacproof.properties.campaign.batches import Batches, Made, timed
from pacproof.properties.campaign.learner import TURN
from pacproof.properties.campaign.trials import RunResult, Trials

CONNECT_SECONDS = 10
# A cluster that scales from nothing, or replaces its workers, gets this long to have one.
IDLE_SECONDS = 120
# Random streams may change between releases of these.
PINNED = ("pacproof", "numpy", "numba")


def on_cluster(trials: Trials, batches: Batches, record: Callable[[list[RunResult]], None], address: str) -> None:
    if not find_spec("distributed"):
        raise InputError("a cluster needs Dask: install it with `pip install 'dask[distributed]'`")
    from distributed import Client, KilledWorker
    from distributed.client import ClosedClientError

    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address!r} ({error}): start one, and give its address as tcp://HOST:PORT"
        ) from None
    try:
        _make(client, trials, batches, record)
    except KilledWorker:
        raise InputError("a run keeps killing workers: the learner exits or crashes, or memory runs out") from None
    except ImportError as error:
        raise InputError(f"a worker cannot import {error.name}: install it on every worker") from None
    except (OSError, CancelledError, ClosedClientError, _Stopped) as error:
        raise InputError(
            f"the cluster at {address} was lost ({error}): the same command resumes the campaign"
        ) from None
    finally:
        log = logging.getLogger("distributed.client")
        was, log.disabled = log.disabled, True  # it logs a traceback if it is closed while trying to reconnect
        client.close()  # the scheduler then drops what this client asked for
        log.disabled = was


class _Stopped(Exception):
    pass


def _make(client: Any, trials: Trials, batches: Batches, record: Callable[[list[RunResult]], None]) -> None:
    from distributed.protocol.pickle import dumps

    # A task's result can be made again if its worker dies, as scattered data cannot. It stays packed, so that it can
    # move between workers.
    parcel = client.submit(bytes, dumps(trials), pure=False)
    finished: queue.SimpleQueue[Any] = queue.SimpleQueue()
    running: set[Any] = set()
    confirmed: set[str] = set()  # the kinds of exception that the learner raises on this machine too
    versions, slots, looked, staffed = _versions(), 0, 0.0, time.monotonic()
    while batches.waiting or running:
        if (now := time.monotonic()) > looked + 1:
            if client.status != "running":
                raise _Stopped("its scheduler does not answer")
            slots, looked = sum(client.nthreads().values()), now
            staffed = now if slots else staffed
            if now > staffed + IDLE_SECONDS:
                raise _Stopped(f"it has had no worker for {IDLE_SECONDS} s")
        while batches.waiting and len(running) < 2 * slots:
            future = client.submit(
                _on_worker, f"campaign {parcel.key}", parcel, versions, batches.take(slots), pure=False
            )
            future.add_done_callback(finished.put)
            running.add(future)
        try:
            future = finished.get(timeout=0.2)
        except queue.Empty:
            continue
        if future.cancelled():
            raise _Stopped("its scheduler dropped the runs")
        try:
            made = future.result(timeout=CONNECT_SECONDS)
        except TimeoutError:  # it was lost with its worker just now, and is being made again
            future.add_done_callback(finished.put)
            continue
        running.discard(future)
        results = batches.learn_from(made)
        for result in results:
            if result.fault and _kind(result) not in confirmed:
                _require_fault_here(trials, result)
                confirmed.add(_kind(result))
        record(results)


def _kind(result: RunResult) -> str:
    return re.sub(r"[\d.]+", "", result.fault)


def _require_fault_here(trials: Trials, there: RunResult) -> None:
    """A run gives the same result anywhere, so an exception that only a worker sees comes from its set-up."""
    fresh = bool(trials.learner and trials.learner.origin) or not can_fork()
    for _, ([here], _) in in_parallel(partial(timed, trials), [[there.run]], 1, fresh=fresh):
        if here.fault.partition(":")[0] != there.fault.partition(":")[0]:
            raise InputError(
                f"run {there.run} raised {there.fault} on a worker, but not on this machine: give the workers the "
                "files, packages and settings that the learner needs. A Dask worker can start processes only with "
                "--no-nanny"
            )


def _versions() -> dict[str, str]:
    return {name: version(name) for name in PINNED}


_unpacked: dict[str, Trials] = {}  # the latest campaign on this worker


def _unpack(parcel: bytes) -> Trials:
    try:
        trials: Trials = pickle.loads(parcel)
        trials.prepare()
    except Exception as error:
        cause = error if isinstance(error, InputError) else describe(error)
        raise InputError(f"a worker cannot set the campaign up ({cause}): give it what this machine has") from None
    return trials


def _on_worker(name: str, parcel: bytes, versions: dict[str, str], runs: list[int]) -> Made:
    with TURN:  # loading a learner changes sys.path, on which the versions are looked up
        if name not in _unpacked:
            if (own := _versions()) != versions:
                raise InputError(f"a worker has {own}, but this machine has {versions}: install the same on both")
            _unpacked.clear()
            _unpacked[name] = _unpack(parcel)
        trials = _unpacked[name]
    return timed(trials, runs)
