"""The arguments that the fabric fetches from the ARM's memory itself: `m_axi` arrays, and streams through a DMA."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from montsweep.board._layout import Buffer
from montsweep.board._zynq import BoardError
from montsweep.errors import InputError
from montsweep.model.arguments import StoredArguments
from montsweep.model.interface import Parameter

STREAM_BYTES = 4 << 20
"""The most that one stream carries in a call."""


class Buffers(StoredArguments):
    """Their contents are kept here, and are in memory that the fabric can reach only around a call."""

    def __init__(self, parameters: Sequence[Parameter], buffers: Sequence[Buffer], allocate: Callable[[int], Any]):
        buffered = {buffer.name for buffer in buffers}
        self.parameters = {each.name: each for each in parameters if each.stream or each.name in buffered}
        super().__init__(self.parameters.values())
        self._memory = {buffer: allocate(self._room(buffer) * buffer.element_bytes) for buffer in buffers}

    def _room(self, buffer: Buffer) -> int:
        parameter = self.parameters[buffer.name]
        return STREAM_BYTES // buffer.element_bytes if parameter.stream else parameter.size

    def send(self) -> Iterator[tuple[Buffer, int, int]]:
        """Fills each buffer. Gives it with its address, and the words that it holds or has room for."""
        for buffer, memory in self._memory.items():
            parameter, count = self.parameters[buffer.name], self._room(buffer)
            if buffer.role != "out":
                values, mask = self.read(buffer.name, buffer.element), (1 << parameter.width) - 1
                if len(values) > count:
                    raise InputError(f"{buffer.name} carries at most {count:,} words in a call")
                data, count = b"".join((x & mask).to_bytes(buffer.element_bytes, "little") for x in values), len(values)
                memory[: len(data)] = np.frombuffer(data, np.uint8)
            memory.flush()
            yield buffer, memory.device_address, count

    def receive(self, moved: Callable[[Buffer], int]) -> None:
        """`moved` gives the words that the kernel has taken from a DMA, or given it."""
        for buffer, memory in self._memory.items():
            parameter = self.parameters[buffer.name]
            count = parameter.size if buffer.role == "array" else moved(buffer)
            if count > (room := self._room(buffer)):
                raise BoardError(f"the kernel wrote {count:,} words to {buffer.name}, which holds {room:,}")
            if buffer.role == "in" and parameter.stream:
                del self.streams(buffer.name)[buffer.element][:count]
            elif buffer.role != "in" and parameter.writable:
                memory.invalidate()
                self._take(buffer, memory[: count * buffer.element_bytes].tobytes())

    def wipe(self, name: str) -> None:
        parameter = self.parameters[name]
        if parameter.stream:
            self.streams(name)[:] = [[] for _ in range(parameter.size)]
        else:
            self.write(name, [0] * parameter.size)
        for memory in (memory for buffer, memory in self._memory.items() if buffer.name == name):
            memory[:] = 0
            memory.flush()

    def _take(self, buffer: Buffer, data: bytes) -> None:
        parameter, size = self.parameters[buffer.name], buffer.element_bytes
        sign, mask = parameter.signed << parameter.width - 1, (1 << parameter.width) - 1
        words = [int.from_bytes(data[at : at + size], "little") & mask for at in range(0, len(data), size)]
        if parameter.stream:
            self.streams(buffer.name)[buffer.element] += words
        else:
            self.write(buffer.name, [(word ^ sign) - sign for word in words])
