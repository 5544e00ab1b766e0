"""The `Device` behind the AXI wrapper: it moves elements in and out, starts the kernel and waits for it."""

from __future__ import annotations

import dataclasses
import functools
import secrets
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from montsweep.board import _layout as layout
from montsweep.board._buffers import Buffers
from montsweep.board._layout import Buffer, Window
from montsweep.board._manifest import BITSTREAM, Manifest
from montsweep.board._zynq import BoardError, Fabric
from montsweep.errors import InputError
from montsweep.operations.arithmetic import integer

_REPLACED = "the fabric has been programmed again since this overlay was loaded: call load() again"


class _Transfer:
    """The bus words of `count` elements from `start` on.

    They are moved by indexing with an array of addresses, which numpy does word by word. A slice would be copied by
    memcpy, which may use accesses of any width.
    """

    def __init__(self, window: Window, word_bits: int, start: int, count: int) -> None:
        parameter = window.parameter
        parameter.check_span(start, count)
        self._parameter, self._mask = parameter, (1 << parameter.width) - 1
        self._sign = parameter.signed << parameter.width - 1
        self._size = 4 * parameter.words // parameter.lanes
        first, last = start * self._size, (start + count) * self._size
        self._before, self._after = first % 4, -last % 4
        packed = np.arange(first // 4, -(-last // 4) if count else 0)
        self.reads = window.base + packed // parameter.words * window.stride + packed % parameter.words
        self.writes = self.reads.astype(np.intp)
        self.writes[:1] |= (1 << self._before) - 1 << word_bits
        self.writes[-1:] |= (0xF0 >> self._after & 0xF) << word_bits

    def pack(self, values: Sequence[int]) -> NDArray[np.uint32]:
        values = [integer(self._parameter.name, value) for value in values]
        if not values:
            return np.empty(0, np.uint32)
        self._parameter.check_values(values)
        data = b"".join([(value & self._mask).to_bytes(self._size, "little") for value in values])
        return np.frombuffer(bytes(self._before) + data + bytes(self._after), np.uint32)

    def unpack(self, words: NDArray[np.uint32]) -> list[int]:
        data, size, sign = words.tobytes(), self._size, self._sign
        starts = range(self._before, len(data) - self._after, size)
        return [(int.from_bytes(data[at : at + size], "little") ^ sign) - sign for at in starts]


class BusDevice:
    """`calls`, `cycles`, `bus_words` and `wiped_words` are running totals.

    A wait counts as one bus word, however long it is. The writes that wipe secrets are counted apart, as in no sweep.
    """

    def __init__(self, fabric: Fabric, manifest: Manifest, timeout_s: float) -> None:
        self.calls = self.cycles = self.bus_words = self.wiped_words = 0
        self.timeout_s = timeout_s
        self._fabric, self._manifest, self._turns = fabric, manifest, fabric.turns
        self._refusal = ""
        self._is_disturbed = False
        """Whether the arguments, or what the kernel keeps, may not be as the host left them."""
        self._has_been_away = False
        self._neighbours: Sequence[BusDevice] = [self]
        """All the overlay's kernels."""
        self.parameters = manifest.parameters
        self._layout, self._buffered = manifest.layout, bool(manifest.buffers)
        self._transfer = functools.lru_cache(maxsize=4096)(self._plan)
        words = fabric.words
        self._turns.was_away = self._turns.was_cut_short = False
        if not self._is_this_design():
            raise BoardError(f"{BITSTREAM} was not built from this folder's {manifest.point}: build or copy it again")
        # Programming the fabric clears this register, so each status read also shows whether another process has.
        self._owner = 1 + secrets.randbelow(layout.OWNER_MAX)
        words[layout.OWNER_AT] = self._owner
        words[layout.COMMAND_AT] = layout.ABORT
        self._buffers = Buffers(self.parameters, manifest.buffers, fabric.allocate)

    def _is_this_design(self) -> bool:
        words = self._fabric.words
        return bool(words[layout.MAGIC_AT] == layout.MAGIC and words[layout.IDENTITY_AT] == self._manifest.identity)

    def _plan(self, name: str, start: int, count: int | None) -> _Transfer:
        windows = self._layout.windows
        if name not in windows:
            raise InputError(f"the kernel has no argument {name}, only {', '.join(windows)}")
        count = windows[name].parameter.size - start if count is None else count
        return _Transfer(windows[name], self._layout.word_bits, integer("start", start), integer("count", count))

    def _bus(self, word_count: int) -> Any:
        if not self._fabric.loaded():
            raise BoardError(_REPLACED)
        if self._refusal:
            raise BoardError(self._refusal)
        if self._turns.was_away or self._turns.was_cut_short:
            self._come_back()
        self.bus_words += word_count
        return self._fabric.words

    def _come_back(self) -> None:
        """After another process's turn, which may have loaded any overlay, or died in a call."""
        was_cut_short = self._turns.was_cut_short
        if was_cut_short:
            self._fabric.words[layout.ANSWER_AT] = 0
        if not self._is_this_design():
            raise BoardError(_REPLACED)
        self._turns.was_away = self._turns.was_cut_short = False
        for each in self._neighbours:
            each._is_disturbed = each._has_been_away = True
            if was_cut_short:
                each._abort(each._fabric.words)
                each._wipe(each._layout.windows)

    def _pack(self, arguments: Mapping[str, Sequence[int]], start: int = 0) -> list[tuple[Any, Any]]:
        """The addresses and words of each argument that crosses the bus."""
        crossing = ((name, values) for name, values in arguments.items() if name not in self._buffers.parameters)
        transfers = [(self._transfer(name, start, len(values)), values) for name, values in crossing]
        return [(transfer.writes, transfer.pack(values)) for transfer, values in transfers]

    def _store(self, arguments: Mapping[str, Sequence[int]], start: int = 0) -> None:
        """Checks every value before it writes any to the bus."""
        kept = {name: values for name, values in arguments.items() if name in self._buffers.parameters}
        packed = self._pack(arguments, start)
        with self._turns:
            for name, values in kept.items():
                self._buffers.write(name, [integer(name, value) for value in values], start)
            for addresses, words in packed:
                self._bus(len(words))[addresses] = words

    def _wipe(self, names: Iterable[str]) -> None:
        for name in names:
            if name in self._buffers.parameters:
                self._buffers.wipe(name)
            elif self._fabric.loaded() and not self._turns.was_away:  # Else the fabric holds another design.
                addresses = self._transfer(name, 0, None).reads
                self._fabric.words[addresses] = np.zeros(len(addresses), np.uint32)
                self.wiped_words += len(addresses)

    def write(self, name: str, values: Sequence[int], start: int = 0) -> None:
        """Stores `values` in the argument `name`, from element `start` on."""
        self._store({name: values}, start)

    def read(self, name: str, start: int = 0, count: int | None = None) -> list[int]:
        """Returns `count` elements from `start` on, or all the rest. The function's result is named "return"."""
        if name in self._buffers.parameters:
            return self._buffers.read(name, start, count)
        transfer = self._transfer(name, start, count)
        with self._turns:
            return transfer.unpack(self._fetch(name, transfer.reads))

    def _fetch(self, name: str, addresses: Any) -> Any:
        return self._bus(len(addresses))[addresses]

    def call(self, /, **scalars: int) -> int:
        """Stores the given scalar arguments, runs the kernel once and returns its cycles."""
        with self._turns:
            self._store({name: [value] for name, value in scalars.items()})
            return self._start_and_wait()

    def _start_and_wait(self) -> int:
        for buffer, address, count in self._buffers.send():
            self._bus(1)[self._register(buffer, layout.ADDRESS_AT)] = address
            self._bus(1)[self._register(buffer, layout.COUNT_AT)] = count
        words = self._bus(2)
        try:
            words[layout.COMMAND_AT] = layout.START
            cycles = self._wait(words)
            self._buffers.receive(self._moved)
        except KeyboardInterrupt:  # A kernel left running would keep the next operands out of its RAMs.
            self._abort(words)
            raise
        self.calls += 1
        self.cycles += cycles
        return cycles

    def _register(self, buffer: Buffer, at: int) -> int:
        return self._layout.windows[buffer.name].base + layout.BUFFER_WORDS * buffer.element + at

    def _moved(self, buffer: Buffer) -> int:
        words, deadline = self._bus(1), time.monotonic() + self.timeout_s
        while (moved := int(words[self._register(buffer, layout.MOVED_AT)])) & layout.BUSY:
            if time.monotonic() > deadline:
                self._abort(words)
                raise BoardError(f"the DMA of {buffer.name} did not finish in {self.timeout_s:g} s")
        return moved

    def _abort(self, words: Any) -> None:
        words[layout.ANSWER_AT] = 0
        words[layout.COMMAND_AT] = layout.ABORT
        self._is_disturbed = True
        if self._buffered:
            self._refusal = "the kernel was stopped, perhaps in the middle of a transfer to memory: call load() again"

    def probe(self, count: int) -> None:
        """Reads a register `count` times in one go, for the self-test to time."""
        with self._turns:
            self._bus(count)[np.full(count, layout.MAGIC_AT)]

    def _wait(self, words: Any) -> int:
        deadline = time.monotonic() + self.timeout_s
        while True:
            late = time.monotonic() > deadline
            status = int(words[layout.STATUS_AT])
            self._check_owner(status)
            if not status & layout.BUSY:
                cycles = status & layout.MANY_CYCLES
                return int(words[layout.CYCLES_AT]) if cycles == layout.MANY_CYCLES else cycles
            if late:
                self._abort(words)
                self._give_up()

    def _check_owner(self, status: int) -> None:
        if status >> layout.OWNER_SHIFT & layout.OWNER_MAX != self._owner:
            self._fabric = dataclasses.replace(self._fabric, loaded=lambda: False)
            raise BoardError(_REPLACED)

    def _give_up(self) -> None:
        raise BoardError(
            f"the kernel did not finish in {self.timeout_s:g} s, and has been reset; if it needs longer, "
            "raise timeout_s"
        )
