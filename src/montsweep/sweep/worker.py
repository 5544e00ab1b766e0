"""Measures points, each in a process of its own, so that a crash or a hang is only that point's.

A `Worker` is a long-lived process that has loaded the backend, and forks once per point. It leads its own session, and
ends that session with every tool in it as soon as its owner hangs up, even by `kill -9`. It is no multiprocessing
child, so it needs no `__main__` guard and also starts inside a notebook or a Dask worker.
"""

import contextlib
import faulthandler
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path

import psutil
from msgspec import Struct

from montsweep.backends import Backend, Figures, Options, load_backend
from montsweep.coupling import measure
from montsweep.errors import MontsweepError, SetupError, WrongResult
from montsweep.kernel import Point
from montsweep.store import Fault
from montsweep.support import machine
from montsweep.support.cache import cache_root, damaged_in_use, digest, failed_stage, require_writable

LOG = "run.log"
_START_S = 300

Outcome = Figures | Fault


class Job(Struct, frozen=True):
    point: Point
    backend: str
    options: Options
    versions: dict[str, str]
    timeout_s: float


class Unjudged(Fault, frozen=True):
    """A fault that is, or may be, the machine's. Its row is never taken as the point's result."""


class Abandoned(Exception):
    """Nobody wants the point any more."""


class Worker:
    """Not thread-safe: one point at a time."""

    def __init__(self) -> None:
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None

    def measure(self, job: Job, folder: Path, abandoned: Callable[[], bool]) -> Outcome:
        """Leaves the point's files in `folder`. A fault that is not the point's own is raised."""
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        try:
            outcome = self._ask(job, folder.absolute(), abandoned)
        except BaseException:
            self.stop()
            raise
        if isinstance(outcome, Fault):
            if outcome.status != "wrong":
                self.stop()  # Its tools may have outlived it.
            _check_disks(outcome.message, folder)
            if outcome.status != "timeout" and (limits := machine.limits()):
                return Unjudged(outcome.status, f"{outcome.message}, under a limit on {' and '.join(limits)}")
        return outcome

    def stop(self) -> None:
        if self._running:
            process, connection = self._running
            self._running = None
            _kill_session(process.pid)
            process.wait()
            connection.close()

    def _ask(self, job: Job, folder: Path, abandoned: Callable[[], bool]) -> Outcome:
        if not self._running or self._running[0].poll() is not None:
            self.stop()
            self._running = _start()
        process, connection = self._running
        try:
            connection.send((job, folder))
            _receive(connection, _START_S, abandoned)
        except (EOFError, ConnectionError, TimeoutError):
            raise SetupError(f"a worker could not load the {job.backend} backend") from None
        try:
            return _receive(connection, job.timeout_s, abandoned)
        except TimeoutError:
            return Fault("timeout", f"not done after {job.timeout_s:g} s; raise --timeout and add --retry-failed")
        except (EOFError, ConnectionError):
            return _died(process.wait())


def _start() -> tuple["subprocess.Popen[bytes]", Connection]:
    ours, theirs = socket.socketpair()
    path = list(map(str, sys.path))  # A script or a notebook may have added to it.
    program = f"import sys; sys.path[:] = {path!r}; from {__name__} import serve; serve({theirs.fileno()})"
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-c", program],
            stdin=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,
            # One hash seed, so that the order of a set cannot make two runs differ.
            env=os.environ | {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"},
        )
    return process, Connection(ours.detach())


def _receive(connection: Connection, timeout_s: float, abandoned: Callable[[], bool]) -> Outcome:
    deadline = time.monotonic() + timeout_s
    while not connection.poll(0.1):
        if abandoned():
            raise Abandoned
        if time.monotonic() > deadline:
            raise TimeoutError
    reply: Outcome | SetupError = connection.recv()
    if isinstance(reply, SetupError):
        raise reply
    return reply


def _kill_session(leader: int) -> None:
    """Kills a worker and its tools, also those that have left its process group."""
    with contextlib.suppress(psutil.Error):
        for child in psutil.Process(leader).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                child.kill()
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def _died(code: int) -> Fault:
    if code < 0 and -code not in machine.CRASHES:
        return Unjudged("failed", f"its process was {machine.killed_by(-code)}")
    return Fault("failed", f"crashed: {signal.strsignal(-code) if code < 0 else f'exit status {code}'}")


def _check_disks(message: str, folder: Path) -> None:
    """A point that fails on a full disk has not been judged, so it must not be stored."""
    for place in filter(Path.exists, (folder.parent, cache_root(), Path(tempfile.gettempdir()))):
        machine.require_room(place)
    for code in machine.FULL_DISK:
        if os.strerror(code).lower() in message.lower():
            raise OSError(code, message)


def serve(descriptor: int) -> None:
    """The worker's side. It answers each job twice: when it starts, and with its outcome."""
    os.set_inheritable(descriptor, False)
    owner = Connection(descriptor)
    backends: dict[str, Backend] = {}
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            job, folder = owner.recv()
            key = digest((job.backend, job.options, job.versions))
            try:
                backends[key] = backends.get(key) or _load(job)
            except MontsweepError as error:
                owner.send(SetupError(str(error)))
                continue
            owner.send(None)
            owner.send(_fork(backends[key], job.point, folder, owner))
    _kill_session(os.getpid())


def _load(job: Job) -> Backend:
    try:
        require_writable()
    except OSError as error:
        raise SetupError(f"cannot write to the cache: {error}; set MONTSWEEP_CACHE to a folder with room") from None
    backend = load_backend(job.backend, job.options)
    versions = backend.versions()
    different = [name for name in versions | job.versions if versions.get(name) != job.versions.get(name)]
    if different:
        raise SetupError(
            f"a worker on {socket.gethostname()} has other versions than the sweep began with: {', '.join(different)}. "
            "Install the same montsweep and tools everywhere, and run again"
        )
    return backend


def _fork(backend: Backend, point: Point, folder: Path, owner: Connection) -> Outcome | SetupError:
    receiver, sender = Pipe(duplex=False)
    child = os.fork()
    if child == 0:
        try:
            owner.close()
            sender.send(_measure(backend, point, folder))
            sys.stdout.flush()
        finally:
            os._exit(0)
    sender.close()
    with receiver:
        if owner in wait([owner, receiver]):
            raise EOFError
        try:
            outcome: Outcome | SetupError | None = receiver.recv()
        except EOFError:
            outcome = None
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return outcome or _died(code)


def _measure(backend: Backend, point: Point, folder: Path) -> Outcome | SetupError:
    try:
        log = os.open(folder / LOG, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
        os.dup2(log, 1)
        os.dup2(log, 2)
        faulthandler.enable()
        return measure(backend, point, folder)
    except Exception as error:
        message = str(error) if isinstance(error, MontsweepError) else f"{type(error).__name__}: {error}"
        with contextlib.suppress(OSError):
            # Only a fault of montsweep's own needs its traceback.
            print(message if isinstance(error, MontsweepError) else traceback.format_exc(), flush=True)
            _keep_logs(error, folder)
        return _verdict(error, _portable(message, folder))


def _verdict(error: Exception, message: str) -> Fault | SetupError:
    if isinstance(error, SetupError):
        return SetupError(str(error))
    if damaged_in_use():
        return Unjudged("failed", f"a cache entry was damaged while it was in use: {message}")
    if machine.is_to_blame(error):
        return Unjudged("failed", message)
    return Fault("wrong" if isinstance(error, WrongResult) else "failed", message)


def _keep_logs(error: Exception, folder: Path) -> None:
    stage = failed_stage(error)
    for log in stage.glob("*.log") if stage else ():
        shutil.copy(log, folder)


def _portable(message: str, folder: Path) -> str:
    """Tables get shared, so they name no folder of this machine."""
    for path, name in ((folder, f"points/{folder.name}"), (cache_root(), "$MONTSWEEP_CACHE"), (sys.prefix, "$PREFIX")):
        message = message.replace(f"{path}/", f"{name}/")
    return message
