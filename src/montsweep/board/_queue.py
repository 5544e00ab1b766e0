"""The driver's side of the wrapper's queue, which takes orders and gives answers while the kernel runs."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from montsweep.board import _layout as layout


class Queue:
    """It is written as the fabric's words are. `give_up` is called if nothing moves for `timeout_s`, and must raise."""

    def __init__(self, words: Any, word_bits: int, timeout_s: float, give_up: Callable[[], None]) -> None:
        self._words, self._run, self._timeout_s, self._give_up = words, 0xF << word_bits, timeout_s, give_up
        self._answers: list[int] = []
        self._room, self._asked = layout.QUEUE_WORDS, 0
        self.bus_words = 0
        """Those that it moves beyond the orders that are written to it and the answers that are taken."""
        words[layout.QUEUE_AT] = 0

    def close(self) -> None:
        self._words[layout.ANSWER_AT] = 0

    def __setitem__(self, addresses: Any, data: Any) -> None:
        addresses, data = np.atleast_1d(addresses), np.atleast_1d(np.asarray(data, np.uint32))
        while len(addresses):
            self._look_until(lambda: self._room > 0)
            count = min(self._room, len(addresses))
            self._words[addresses[:count]] = data[:count]
            addresses, data, self._room = addresses[count:], data[count:], self._room - count

    def clear(self, first: int, count: int) -> None:
        self[self._run | first] = layout.CLEAR | count - 1

    def ask(self, first: int, count: int) -> slice:
        """Orders a run of words. Returns where they will be among the answers."""
        self[self._run | first] = count - 1
        self._asked += count
        return slice(self._asked - count, self._asked)

    def answers(self, place: slice) -> NDArray[np.uint32]:
        self._look_until(lambda: len(self._answers) >= place.stop)
        return np.array(self._answers[place], np.uint32)

    def _look_until(self, is_done: Callable[[], bool]) -> None:
        """Takes the answers that have come, which also makes room for more."""
        deadline = time.monotonic() + self._timeout_s
        self.bus_words += not is_done()
        while not is_done():
            late = time.monotonic() > deadline
            counts = int(self._words[layout.STATUS_AT])
            room, ready = layout.QUEUE_WORDS - (counts & 0x3FF), counts >> 16 & 0x3FF
            if ready:
                self._answers += self._words[np.full(ready, layout.ANSWER_AT)].tolist()
            if ready or room > self._room:
                self._room, deadline = room, time.monotonic() + self._timeout_s
            elif late:
                self._give_up()
