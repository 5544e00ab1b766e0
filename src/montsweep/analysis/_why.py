"""Why a point has its figures, topic by topic: from its row, and from the backend's explanation."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from montsweep.analysis._columns import BUS_TIME, OPEN_NAMES, column_of, knobs, show
from montsweep.analysis._derived import having
from montsweep.model.columns import ADDED, MEASURED, SYSTEM

Row = Mapping[str, Any]
"""A point's figures by their own names, without the empty ones."""


class Part(NamedTuple):
    title: str
    meaning: str
    """Of the terms that the text uses."""
    text: str
    verbatim: bool = False
    folded: bool = False


_CHECK = Part("How it was checked", "RTL is the generated hardware. Each case is one input, with its right answer.", "")
_LOOPS = Part(
    "Loops",
    "A loop's II, or initiation interval, is the cycles from the start of one iteration to the start of the next. "
    "In a pipelined loop the iterations overlap, and 1 is the best.",
    "",
)
_PATH = Part(
    "Critical path",
    "The slowest route that a signal takes in one cycle, with the time at which it leaves each cell. "
    "FDRE is a flip-flop, CARRY4 a part of an adder, and DSP48E1 a multiplier.",
    "",
)
_SYSTEM = Part("The system", "The kernel beside a processor, which runs the firmware.", "")
_SCHEDULE = Part("Schedule", "What the hardware does in each step, which is one cycle.", "", folded=True)
# By its first line, the topic of a paragraph of an explanation. They are in the order of the page.
_TOPICS = {
    _SYSTEM: r"^The (whole )?system",
    _LOOPS: None,
    _PATH: r"longest path|^The first netlist",
    _CHECK: r"^The (C\+\+ was checked|test bench passed)",
    _SCHEDULE: r"^(Schedule, |DSP blocks:)",
}
_ALONE = "\n\nThe kernel alone:\n\n"
_CYCLES = {"simulation": "simulated", "cosimulation": "co-simulated by Vitis", "hls-estimate": "HLS's estimate"}


def rows_of(df: pd.DataFrame) -> Iterator[Row]:
    df = having(df, [BUS_TIME])
    own = {column_of(df, name): name for name in (*ADDED, *OPEN_NAMES)}
    figures = df.drop(columns=[knob for knob in knobs(df) if knob != "clock_ns"]).rename(columns=own)
    for row in figures.astype(object).where(figures.notna(), None).to_dict("records"):
        yield {str(name): value for name, value in row.items() if value is not None}


def account(row: Row, explanation: str) -> list[Part]:
    if row["status"] not in MEASURED:
        return [Part(f"Why it has no figures: {row['status']}", "", row.get("message", "No cause was recorded."))]
    whole, _, alone = explanation.partition(_ALONE)
    told = _by_topic(whole)
    if not told:
        told = {_LOOPS: _LOOPS._replace(text="The results hold no explanation of this point's loops or its path.")}
    checked = told[_CHECK].text if _CHECK in told else "" if _SYSTEM in told else _cases(row)
    told[_CHECK] = _CHECK._replace(text="\n".join(filter(None, [checked, *_claims(row, checked)])))
    parts = [Part("Latency", "", "\n".join(latency(row))), *(told[topic] for topic in _TOPICS if topic in told)]
    parts += [part._replace(title=f"{part.title}: the kernel alone") for part in _by_topic(alone).values()]
    return [part for part in [*parts, Part("Self-test", "", _self_test(row))] if part.text]


def latency(row: Row) -> list[str]:
    """How the latency follows from the cycles and the clock, and what it leaves out."""
    if not {"cycles", "latency_us"} <= row.keys():
        return []
    clock_ns, period_ns = row.get("clock_ns", 0), row.get("period_ns", 0)
    source = "simulated" if row.get("cycles_source") == SYSTEM else _CYCLES.get(row.get("cycles_source", ""))
    lines = [
        f"{row['cycles']:,.0f} cycles{f' ({source})' if source else ''} × {max(clock_ns, period_ns):g} ns "
        f"= {row['latency_us']:,.10g} µs."
    ]
    if clock_ns and period_ns:
        path = f"The critical path takes {period_ns:g} ns ({'routed' if _is_routed(row) else 'estimated'})"
        if period_ns > clock_ns:
            lines.append(f"{path}, which misses the clock of {clock_ns:g} ns. So a cycle counts as that long.")
        else:
            lines.append(f"{path}, so the design runs at its clock of {clock_ns:g} ns.")
    if row.get("cycles_source") == SYSTEM:
        return [*lines, "These are the whole program's cycles, with the bus and the processor's share."]
    if row.get("calls", 1) > 1:
        longest = f" of at most {row['call_cycles']:,.0f} cycles" if "call_cycles" in row else ""
        lines.append(f"That is {row['calls']:,.0f} calls{longest}. What the host computes between them is left out.")
    if "system_us" in row:
        lines.append(
            f"The host also moves {row['bus_words']:,.0f} bus words. At an estimated {row[BUS_TIME]:g} ns each, "
            f"that makes {show(row['system_us'])} µs in all."
        )
    return lines


def _is_routed(row: Row) -> bool:
    return bool(row.get("area_source") == "vivado")


def _by_topic(explanation: str) -> dict[Part, Part]:
    paragraphs: dict[Part, list[str]] = {topic: [] for topic in _TOPICS}
    for paragraph in filter(None, explanation.split("\n\n")):
        first = paragraph.partition("\n")[0]
        topic = next((each for each, start in _TOPICS.items() if start and re.search(start, first)), _LOOPS)
        paragraphs[topic].append(paragraph)
    return {topic: topic._replace(text="\n\n".join(each), verbatim=True) for topic, each in paragraphs.items() if each}


def _cases(row: Row) -> str:
    if row["status"] == "unchecked":
        return "It was never simulated, so its answers may be wrong."
    counts = {"cases_native": "as C++", "cases_rtl": "in RTL"}
    ran = " and ".join(f"on {row[name]:,.0f} cases {how}" for name, how in counts.items() if name in row)
    unreached = f" No case took a branch on these lines: {row['unreached']}." if "unreached" in row else ""
    return f"It gave the right answers {ran or 'in simulation'}.{unreached}"


def _claims(row: Row, told: str) -> Iterator[str]:
    if "constant_time" in row:
        yield "Every case took the same cycles." if row["constant_time"] else "Its cycles depend on its inputs."
    if "message" in row and row["message"] not in told:
        yield f"Note: {row['message']}"


def _self_test(row: Row) -> str:
    if "board_source" not in row:
        return ""
    where = (
        "a simulated board, whose times say nothing of a real one" if row["board_source"] == "simulated" else "a board"
    )
    times = {"board_fabric_us": "{} µs in the fabric", "board_operation_us": "{} µs through the Python driver"}
    took = " and ".join(text.format(show(row[name])) for name, text in times.items() if name in row)
    return f"Its overlay passed on {where}." + (f" One operation took {took}." if took else "")
