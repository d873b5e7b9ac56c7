"""The one kind of child process. It may hang, exit, crash or print without harm, and ends when this one does."""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from queue import SimpleQueue
from typing import IO, Any, NamedTuple, NoReturn

from pacproof.errors import SetupError

# How often a child looks for its parent, and the parent for a child that has died, in seconds.
PULSE = 0.2
# The end of what a child prints is kept for the report.
KEPT_BYTES = 2000
# No fault of a program's own sends it one of these.
_FROM_OUTSIDE = ("SIGKILL", "SIGTERM", "SIGHUP")

is_child = False
_spare: list[subprocess.Popen[bytes]] = []


class Ended(NamedTuple):
    """The last message from a child. A negative status is the signal that ended it."""

    status: int

    @property
    def was_killed(self) -> bool:
        return any(-self.status == getattr(signal, name, None) for name in _FROM_OUTSIDE)

    def __str__(self) -> str:
        if self.status >= 0:
            return f"an exit of its process with status {self.status}"
        return f"a crash of its process ({signal.strsignal(-self.status)})"


class Line:
    """One end of a pair of pipes. Any thread may send."""

    def __init__(self, reading: IO[bytes], writing: IO[bytes]) -> None:
        self.reading, self.writing, self._sending = reading, writing, threading.Lock()

    def send(self, message: object) -> None:
        packed = pickle.dumps(message)
        with self._sending, suppress(OSError):  # the other end has gone, as the next message will show
            self.writing.write(len(packed).to_bytes(8) + packed)
            self.writing.flush()

    def receive(self) -> Any:
        size = int.from_bytes(self.reading.read(8))
        if not size or len(packed := self.reading.read(size)) < size:
            raise EOFError
        return pickle.loads(packed)


def can_fork() -> bool:
    return hasattr(os, "fork")


@contextmanager
def warming_up(module: str) -> Iterator[None]:
    """Start the next fresh child now, so that it imports the module while this process imports it too."""
    _spare.append(_interpreter(module))
    try:
        yield
    finally:
        while _spare:
            with _spare.pop() as unused:
                unused.kill()


class Child:
    """Calls `serve` with its end of the line. Each message from it goes to `inbox`, paired with this object.

    A fresh interpreter needs `serve` to pickle. A fork does not, and starts at once, but may hang in a library whose
    threads have already run here, as polars' and OpenMP's do. So code that is given by name gets a fresh one.
    """

    def __init__(
        self, serve: Callable[[Line], object], inbox: "SimpleQueue[tuple[Child, Any]]", *, fresh: bool
    ) -> None:
        self._printed, self._process = b"", None
        self._status: int | None = None
        self._reaping = threading.Lock()
        if fresh:
            process = self._process = _spare.pop() if _spare else _interpreter()
            assert process.stdin and process.stdout and process.stderr
            self.pid, self.line, output = process.pid, Line(process.stdout, process.stdin), process.stderr
            for message in (sys.path, serve):
                self.line.send(message)
        else:
            self.pid, self.line, output = _fork(serve)
        self._threads = [
            threading.Thread(target=self._listen, args=(inbox,), daemon=True),
            threading.Thread(target=self._drain, args=(output,), daemon=True),
        ]
        for thread in reversed(self._threads):  # the listener waits for the other
            thread.start()

    def printed(self) -> str:
        """The end of what it has printed since this was last asked."""
        text, self._printed = self._printed, b""
        return text.decode(errors="replace")

    def poll(self) -> None:
        """If it has died, end what it began, which may hold the line open."""
        if self._wait(blocking=False) is not None:
            self._kill()

    def end(self) -> None:
        self._kill()
        self._wait(blocking=True)
        for thread in self._threads:
            thread.join(PULSE)
        with suppress(OSError):
            self.line.writing.close()

    def _kill(self) -> None:
        with suppress(OSError, AttributeError):
            os.killpg(self.pid, signal.SIGKILL)
        if self._status is None:  # it may not have a group yet
            with suppress(OSError):
                os.kill(self.pid, getattr(signal, "SIGKILL", signal.SIGTERM))

    def _wait(self, *, blocking: bool) -> int | None:
        while True:
            with self._reaping:
                if self._status is None and self._process:
                    self._status = self._process.poll()
                elif self._status is None and (found := os.waitpid(self.pid, os.WNOHANG))[0]:
                    self._status = os.waitstatus_to_exitcode(found[1])
            if self._status is not None or not blocking:
                return self._status
            time.sleep(0.001)

    def _listen(self, inbox: "SimpleQueue[tuple[Child, Any]]") -> None:
        with self.line.reading:
            try:
                while True:
                    inbox.put((self, self.line.receive()))
            except (EOFError, OSError):
                self._threads[1].join(PULSE)
                inbox.put((self, Ended(self._wait(blocking=True) or 0)))
            except Exception as error:  # a message that cannot be rebuilt here
                inbox.put((self, error))

    def _drain(self, output: Any) -> None:
        with output:
            while chunk := output.read1():
                self._printed = (self._printed + chunk)[-KEPT_BYTES:]


def _interpreter(*modules: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-c", f"import {__name__} as own; own.run_fresh({os.getpid()}, {modules})"]
    try:
        pipe = subprocess.PIPE
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)
    except OSError as error:
        raise SetupError(f"{sys.executable} cannot be started: {error.strerror}") from None


def _fork(serve: Callable[[Line], object]) -> tuple[int, Line, IO[bytes]]:
    parent, (requests, replies, output) = os.getpid(), (os.pipe() for _ in range(3))
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # NumPy's idle threads
        pid = os.fork()
    if not pid:
        try:
            os.setsid()  # Ctrl-C reaches only the parent, which ends this process and all that it began
            for number, own in enumerate((requests[0], replies[1], output[1])):
                os.dup2(own, number)
            for end in (*requests, *replies, *output):
                os.close(end)
            serve(_become_child(parent))
        finally:
            os._exit(1)
    for end in (requests[0], replies[1], output[1]):
        os.close(end)
    return pid, Line(os.fdopen(replies[0], "rb"), os.fdopen(requests[1], "wb")), os.fdopen(output[0], "rb")


def run_fresh(parent: int, modules: tuple[str, ...]) -> NoReturn:
    line = _become_child(parent)
    try:
        gc.disable()  # all that an import makes stays alive
        for module in modules:
            import_module(module)
        sys.path[:] = line.receive()
        serve = line.receive()
        gc.freeze()
        gc.enable()
        serve(line)
    except EOFError:
        pass
    except BaseException as error:
        line.send(SetupError(f"a child process could not start: {error!r}"))
    os._exit(1)


def _become_child(parent: int) -> Line:
    """The line takes over standard input and output, and whatever is printed goes to standard error."""
    global is_child
    is_child, line = True, Line(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))
    _spare.clear()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    sys.stdout = sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    warnings.simplefilter("default")  # a test runner's filters would turn a user's warnings into errors
    gc.freeze()

    def watch() -> None:
        while os.getppid() == parent or os.name == "nt":
            time.sleep(PULSE)
        with suppress(AttributeError):
            os.killpg(0, signal.SIGKILL)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    return line
