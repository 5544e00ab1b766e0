"""Runs many operations through the wrapper's queue, so that one's operands move while another is computed."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from montsweep.board import _layout as layout
from montsweep.board._bus import BusDevice
from montsweep.board._queue import Queue
from montsweep.errors import BuildError

_IN_FLIGHT = 32
"""The operations that are sent before the first of them ends in Python. Each takes a few frames of the stack."""


class BatchDevice(BusDevice):
    """An operation is a host's plain code: writes, calls, then reads. Its first read would wait for the kernel, so that
    is where the next operation is run, and so on down. On the way back up, each finds its results among the answers.
    """

    _queue: Queue | None = None

    def _overlap(self, operations: Sequence[Callable[[], Any]]) -> list[Any]:
        self._waiting: list[tuple[int, Callable[[], Any]]] = []
        self._outcomes: list[Any] = [None] * len(operations)
        for first in range(0, len(operations), _IN_FLIGHT):
            self._waiting, self._ends = list(enumerate(operations[first : first + _IN_FLIGHT], first)), list[slice]()
            queue = self._queue = Queue(self._bus(2), self._layout.word_bits, self.timeout_s, self._give_up)
            try:
                self._send_the_rest(queue)
                for place in self._ends:
                    status, cycles = map(int, queue.answers(place))
                    self._check_owner(status)
                    self.calls, self.cycles = self.calls + 1, self.cycles + cycles
            except BaseException:
                self._queue = None
                if self._fabric.loaded():
                    self._abort(self._fabric.words)
                raise
            self._queue = None
            self.bus_words += queue.bus_words
            queue.close()
        return self._outcomes

    def _send_the_rest(self, queue: Queue) -> None:
        while self._waiting:
            index, operation = self._waiting.pop(0)
            self._places: dict[str, slice] | None = None
            self._outcomes[index] = operation()

    def _bus(self, word_count: int) -> Any:
        words = super()._bus(word_count)
        if self._queue and self._places is not None:
            raise BuildError("host.py writes or calls after it has read, so kernel.toml must list no driver.results")
        return self._queue or words

    def _start_and_wait(self) -> int:
        if not self._queue:
            return super()._start_and_wait()
        self._bus(4)[layout.COMMAND_AT] = layout.START
        self._ends.append(self._queue.ask(layout.STATUS_AT, 2))
        return 0

    def _fetch(self, name: str, addresses: Any) -> Any:
        if not (queue := self._queue):
            return super()._fetch(name, addresses)
        windows = self._layout.windows
        if self._places is None:
            places = {each: queue.ask(windows[each].base, windows[each].used) for each in self._manifest.results}
            for each in self._manifest.secrets or ():
                queue.clear(windows[each].base, windows[each].used)
            self.bus_words += sum(1 + windows[each].used for each in places)
            self.wiped_words += len(self._manifest.secrets or ())
            self._send_the_rest(queue)
            self._places = places
        if name not in self._places:
            raise BuildError(f"host.py reads {name}, which kernel.toml does not list in driver.results")
        return queue.answers(self._places[name])[addresses - windows[name].base]
