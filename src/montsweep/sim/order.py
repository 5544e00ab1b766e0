"""Puts a model's statements in order, and lets a cycle skip the logic that only idle registers read."""

import graphlib
import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from montsweep.errors import BuildError

ALWAYS = ""
_VARIABLE = re.compile(r"\bv\d+\b")
_MOST_GUARDS = 4
_LONGEST_EXPRESSION, _LONGEST_FUNCTION = 2_000, 10_000  # In characters. clang's time grows faster than either.


class Effect(NamedTuple):
    """A statement that runs if its guard is true. Of two that set one word, that of the higher rank comes later."""

    rank: int
    guard: str
    statement: str


class Logic:
    """The variables v0, v1 and so on. Each is one word, or else an array of them."""

    def __init__(self) -> None:
        self.expressions: dict[str, str] = {}
        self.arrays: dict[str, int] = {}
        """The width of each array, in bits."""

    def new(self) -> str:
        self.expressions[name := f"v{len(self.expressions)}"] = ""
        return name


def _needed(logic: Logic, texts: Sequence[str]) -> tuple[list[str], Counter[str]]:
    """The variables behind these texts, each after those that it reads, and how often each is read."""
    uses = Counter(name for text in texts for name in _VARIABLE.findall(text))
    reads: dict[str, list[str]] = {}
    pending = list(uses)
    while pending:
        if (name := pending.pop()) not in reads:
            reads[name] = _VARIABLE.findall(logic.expressions[name])
            uses.update(reads[name])
            pending += reads[name]
    try:
        return list(graphlib.TopologicalSorter(reads).static_order()), uses
    except graphlib.CycleError:
        raise BuildError("the Verilog has a loop of logic with no register in it, which cannot be simulated") from None


def _guards(logic: Logic, order: list[str], effects: Sequence[Effect]) -> dict[str, list[str]]:
    """For each variable, the guards of which one must be true for it to matter. With none it always does."""
    found: dict[str, set[str]] = defaultdict(set)
    for _, guard, statement in effects:
        for name in _VARIABLE.findall(guard):
            found[name].add(ALWAYS)
        for name in _VARIABLE.findall(statement):
            found[name].add(guard)
    for name in reversed(order):
        if ALWAYS in found[name] or len(found[name]) > _MOST_GUARDS:
            found[name] = {ALWAYS}
        for source in _VARIABLE.findall(logic.expressions[name]):
            found[source] |= found[name]
    return {name: sorted(guards - {ALWAYS}) for name, guards in found.items()}


def _functions(statements: Sequence[tuple[str, str]]) -> Iterator[str]:
    """The bodies of functions that run these statements in order, each under its guard."""
    ends = itertools.accumulate(len(statement) for _, statement in statements)
    for _, part in itertools.groupby(statements, lambda _: next(ends) // _LONGEST_FUNCTION):
        runs = itertools.groupby(part, lambda each: each[0])
        yield "".join(f"if ({guard or 1}) {{\n{''.join(text for _, text in run)}}}\n" for guard, run in runs)


def evaluation(logic: Logic, effects: Sequence[Effect]) -> str:
    """The members of a class whose `evaluate()` has these effects."""
    conditions = list(dict.fromkeys(each.guard for each in effects))
    order, uses = _needed(logic, [*conditions, *conditions, *(each.statement for each in effects)])
    guards = _guards(logic, order, effects)
    inlined: dict[str, str] = {}

    def expand(text: str) -> str:
        return _VARIABLE.sub(lambda name: inlined.get(name[0], name[0]), text)

    members, statements = [], []
    # A variable has all the guards of those that read it, so this order still puts it before them.
    for name in sorted(order, key=lambda name: (bool(guards[name]), -len(guards[name]), guards[name])):
        text, guard = expand(logic.expressions[name]), " || ".join(guards[name])
        if width := logic.arrays.get(name):
            members.append(f"Signal<{width}> {name};")
            statements.append((guard, f"{name}.set({text});\n"))
        elif uses[name] == 1 and len(text) < _LONGEST_EXPRESSION:
            inlined[name] = f"({text})"
        else:
            members.append(f"Word {name};")
            statements.append((guard, f"{name} = {text};\n"))
    statements += [(each.guard, f"{expand(each.statement)}\n") for each in sorted(effects, key=lambda each: each[:2])]
    bodies = list(_functions(statements))
    members += [f"__attribute__((noinline)) void part{k}() {{\n{body}}}" for k, body in enumerate(bodies)]
    return "\n".join([*members, f"void evaluate() {{ {' '.join(f'part{k}();' for k in range(len(bodies)))} }}"])
