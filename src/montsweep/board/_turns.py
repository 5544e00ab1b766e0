"""Turns at the fabric, among all threads and processes. The C driver takes its turns by the same file."""

from __future__ import annotations

import fcntl
import mmap
import os
import threading
from pathlib import Path

import numpy as np

LOCK_FILE = Path("/run/lock/montsweep")


class Turns:
    """`with turns:` waits for the fabric, and may be nested. With no file, only this process can reach the fabric.

    The file's first word goes up by one when a turn begins, and again when it ends.
    """

    def __init__(self, file: Path | None = None) -> None:
        self._file, self._count, self._left_at = file, np.zeros(1, np.uint32), 0
        self._threads, self._depth = threading.RLock(), 0
        self.was_away = False
        """Set when a turn finds that another process has had one."""
        self.was_cut_short = False
        """Set when it finds that the last one never ended, since its process died."""
        if file:
            with os.fdopen(os.open(file, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o644), "rb+") as opened:
                os.posix_fallocate(opened.fileno(), 0, 4)
                self._count = np.frombuffer(memoryview(mmap.mmap(opened.fileno(), 4)), np.uint32)

    @property
    def is_shared(self) -> bool:
        return self._file is not None

    def __enter__(self) -> None:
        self._threads.acquire()
        try:
            if self._file and not self._depth:
                self._begin(self._file)
        except BaseException:
            self._threads.release()
            raise
        self._depth += 1

    def _begin(self, file: Path) -> None:
        self._held = file.open("rb")  # Anew for each turn, since a forked process would share an older one's lock.
        fcntl.flock(self._held, fcntl.LOCK_EX)
        found = int(self._count[0])
        self.was_away |= found != self._left_at
        self.was_cut_short |= found % 2 == 1
        self._count[0] = (found + 1 | 1) % 2**32

    def __exit__(self, *_: object) -> None:
        self._depth -= 1
        if self._file and not self._depth:
            self._count[0] = self._left_at = (int(self._count[0]) + 1) % 2**32
            fcntl.flock(self._held, fcntl.LOCK_UN)
            self._held.close()
        self._threads.release()
