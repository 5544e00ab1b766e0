"""Which values of a loop lie on a cycle through its carried values."""

from collections import defaultdict

from montsweep.hls.ir import Load, Loop, all_values
from montsweep.hls.values import Value


class Recurrences:
    """A set of carried values is a bit mask."""

    def __init__(self, loop: Loop) -> None:
        self.values = all_values([loop])
        self.sources = {each.data: (each.index,) for each in loop.body if isinstance(each, Load)}
        self.reads: dict[Value, int] = defaultdict(int)
        """The carried values that each value depends on, in this iteration or through earlier ones."""
        self.feeds: dict[Value, int] = defaultdict(int)
        """Those whose next value depends on it."""
        for number, each in enumerate(loop.carried):
            self.reads[each.current] = 1 << number
            self.feeds[each.next] |= 1 << number
        for value in reversed(self.values):
            for source in self.sources.get(value, value.args):
                self.feeds[source] |= self.feeds[value]
        self._follow()
        self.reads_directly = dict(self.reads)
        """Those that it depends on within one iteration."""
        while self._spread(loop):
            pass

    def _follow(self) -> None:
        for value in self.values:
            for source in self.sources.get(value, value.args):
                self.reads[value] |= self.reads[source]

    def _spread(self, loop: Loop) -> bool:
        """Follows one more iteration, and says whether that found anything."""
        before = sum(self.reads.values())
        self._follow()
        for each in loop.carried:
            self.reads[each.current] |= self.reads[each.next]
        return sum(self.reads.values()) != before

    def is_late(self, term: Value, total: Value) -> bool:
        """Whether `total` feeds `term` in a later iteration."""
        return bool(self.reads[term] & self.feeds[total])

    def lateness(self, term: Value, total: Value) -> int:
        """2 if `total` feeds `term` in the very next iteration, 1 if in a later one, and 0 if never."""
        return self.is_late(term, total) + bool(self.reads_directly.get(term, 0) & self.feeds[total])
