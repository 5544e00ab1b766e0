"""The delays of a 7-series part of speed grade -1, in picoseconds: its cells, its nets and its clock.

The scheduler plans from this table, and `period_ns` is measured with it. The cells' figures are the slow corner of
Project X-Ray's zynq7/timings (f4pga/prjxray-db, 0a0adde), or what routed Vivado reports show where they include a
slice's own wires. The nets and the clock are fitted to such reports. docs/reference/timing.md gives the method.
"""

import functools
import itertools
import math
from dataclasses import dataclass, field

from montsweep.errors import BuildError
from montsweep.fabric.netlist import Cell

CLOCK_LOSS = 200
"""Skew and uncertainty, which every path pays once."""
NET, NET_SPREAD, MOST_LOADS = 550, 135, 400
"""A net with one load, and how that grows with more: see `net`."""
SLICE_EXIT = 180
"""More for a net that leaves a carry chain, a MUXF7 or a MUXF8."""
DSP_NET, BRAM_NET, PAD_NET = 150, 500, 1300
"""More for a net into or out of a DSP, a block RAM or the register of a pad, which stand in columns of their own."""

LUT = 124
"""From any pin. Vivado books the difference between the pins under the net."""
MUXF7, MUXF7_SELECT, MUXF8, MUXF8_SELECT = 223, 296, 104, 273
FLIP_FLOP_OUT, FLIP_FLOP_DATA, FLIP_FLOP_ENABLE, FLIP_FLOP_RESET = 456, 0, 205, 524
LUT_RAM_OUT, LUT_RAM_ADDRESS, LUT_RAM_DATA, LUT_RAM_ENABLE = 1320, 362, 334, 533
SHIFT_OUT, SHIFT_DATA, SHIFT_ENABLE = 1620, 173, 517
BRAM_OUT, BRAM_REGISTERED_OUT, BRAM_ADDRESS, BRAM_DATA, BRAM_WRITE, BRAM_ENABLE = 2454, 882, 566, 737, 532, 443

Pin = tuple[str, int | None]
"""A port and one of its bits, or None for all of them."""


@dataclass(frozen=True)
class Delays:
    through: dict[Pin, dict[Pin, int]] = field(default_factory=dict)
    """For each output, the delay from each input that reaches it with no register between."""
    launch: dict[str, int] = field(default_factory=dict)
    """From the clock to an output."""
    setup: dict[str, int] = field(default_factory=dict)
    inside: int = 0
    """The longest path between two of the cell's own registers."""


def net(loads: int = 1) -> int:
    """A net on the general routing. Its loads fill an area, so the way to the furthest grows as their square root.

    The fit has no tight path with more than MOST_LOADS, and Vivado copies the drivers of much larger nets.
    """
    return NET + round(NET_SPREAD * (math.sqrt(min(max(loads, 1), MOST_LOADS)) - 1))


_LUTS = ("LUT", "INV")
# The wires that join neighbours without the general routing: the pin, and what drives it there.
_DEDICATED = {
    ("CARRY4", "CI"): ("CARRY4",),
    ("CARRY4", "S"): _LUTS,
    ("MUXF7", "I0"): (*_LUTS, "RAMD", "RAMS", "SRL"),
    ("MUXF7", "I1"): (*_LUTS, "RAMD", "RAMS", "SRL"),
    ("MUXF8", "I0"): ("MUXF7",),
    ("MUXF8", "I1"): ("MUXF7",),
    **{("DSP48E1", port): ("DSP48E1",) for port in ("ACIN", "BCIN", "PCIN")},
    **{("RAMB36E1", port): ("RAMB36E1",) for port in ("CASCADEINA", "CASCADEINB")},
}
_BEHIND_THE_LUTS = ("CARRY4", "MUXF")
_COLUMNS = {"DSP48E1": DSP_NET, "RAMB18E1": BRAM_NET, "RAMB36E1": BRAM_NET, "ODDR": PAD_NET}


@functools.cache
def route(driver: str, sink: str, port: str, loads: int) -> int:
    """From a cell of the type `driver` to a port of one of the type `sink`, on a net with that many loads."""
    neighbours = _DEDICATED.get((sink, port), ())
    if driver.startswith(neighbours):
        return 0
    if sink.startswith("FD") and port == "D" and loads == 1 and driver.startswith(_LUTS + _BEHIND_THE_LUTS):
        return 0  # The two share a slice.
    leaving = SLICE_EXIT if driver.startswith(_BEHIND_THE_LUTS) else 0
    entering = LUT if "LUT" in neighbours else 0  # Only the slice's LUT reaches the pin, so the signal passes it.
    return leaving + net(loads) + max(_COLUMNS.get(driver, 0), _COLUMNS.get(sink, 0)) + entering


# Per output of a CARRY4: from CYINIT, from CI, from DI[0..], from S[0..].
_CARRY = {
    ("O", 0): (482, 222, (), (223,)),
    ("O", 1): (598, 334, (407,), (400, 205)),
    ("O", 2): (584, 239, (556, 537), (523, 558, 226)),
    ("O", 3): (642, 313, (615, 596, 438), (582, 618, 330, 227)),
    ("CO", 0): (536, 271, (379,), (340,)),
    ("CO", 1): (494, 157, (465, 445), (433, 469)),
    ("CO", 2): (592, 228, (540, 520, 356), (512, 548, 292)),
    ("CO", 3): (580, 114, (526, 507, 398, 385), (508, 528, 376, 380)),
}
CARRY_IN, CARRY_ALONG, CARRY_OUT = max(_CARRY["CO", 3][3]), _CARRY["CO", 3][1], _CARRY["O", 1][1]
"""The slowest ways through the first CARRY4 of a chain, through each in the middle, and through the last."""


def _carry() -> Delays:
    through: dict[Pin, dict[Pin, int]] = {}
    for output, (first, carry, generate, propagate) in _CARRY.items():
        through[output] = {("CYINIT", 0): first, ("CI", 0): carry}
        for port, delays in (("DI", generate), ("S", propagate)):
            through[output] |= {(port, bit): delay for bit, delay in enumerate(delays)}
    return Delays(through)


DSP_REGISTERS = (
    *("AREG", "BREG", "CREG", "DREG", "ADREG", "MREG", "PREG"),
    *("INMODEREG", "OPMODEREG", "ALUMODEREG", "CARRYINREG", "CARRYINSELREG"),
)
DSP_CASCADE = 196
"""How much later PCOUT is than P, unless both come from PREG."""
_Way = tuple[int, dict[str, tuple[int, int]]]
"""From an input of a DSP: the delay to P, and for each register on the way its setup and its delay to P."""
_M_TO_P, _P_TO_P, _AD_TO_P = 2305, 434, 3684
_DSP_ADDER: dict[str, _Way] = {
    "A": (2077, {"AREG": (362, 2215), "PREG": (1958, _P_TO_P)}),
    "ACIN": (1874, {"AREG": (319, 2215), "PREG": (1755, _P_TO_P)}),
    "B": (2057, {"BREG": (450, 2191), "PREG": (1938, _P_TO_P)}),
    "BCIN": (1812, {"BREG": (352, 2191), "PREG": (1692, _P_TO_P)}),
    "C": (1820, {"CREG": (233, 2291), "PREG": (1701, _P_TO_P)}),
    "PCIN": (1518, {"PREG": (1400, _P_TO_P)}),
    "OPMODE": (2326, {"OPMODEREG": (449, 2231), "PREG": (2209, _P_TO_P)}),
    "ALUMODE": (2098, {"ALUMODEREG": (246, 2054), "PREG": (1978, _P_TO_P)}),
    "CARRYIN": (1416, {"CARRYINREG": (299, 1764), "PREG": (1298, _P_TO_P)}),
    "CARRYINSEL": (1910, {"CARRYINSELREG": (208, 1927), "PREG": (1793, _P_TO_P)}),
}
_DSP_MULTIPLIER: dict[str, _Way] = {
    "A": (3841, {"AREG": (362, 4009), "MREG": (1928, _M_TO_P), "PREG": (3722, _P_TO_P)}),
    "ACIN": (3639, {"AREG": (319, 4009), "MREG": (1727, _M_TO_P), "PREG": (3520, _P_TO_P)}),
    "B": (3656, {"BREG": (450, 3813), "MREG": (1743, _M_TO_P), "PREG": (3536, _P_TO_P)}),
    "BCIN": (3410, {"BREG": (352, 3813), "MREG": (1498, _M_TO_P), "PREG": (3290, _P_TO_P)}),
    "INMODE": (3923, {"INMODEREG": (449, 4111), "MREG": (2012, _M_TO_P), "PREG": (3805, _P_TO_P)}),
}
_DSP_PRE_ADDER: dict[str, _Way] = {
    port: (delay, {first: figures, "ADREG": (at_ad, _AD_TO_P), "MREG": (at_m, _M_TO_P), "PREG": (at_p, _P_TO_P)})
    for port, delay, first, figures, at_ad, at_m, at_p in (
        ("A", 5201, "AREG", (362, 5368), 1756, 3288, 5081),
        ("ACIN", 4998, "AREG", (319, 5368), 1555, 3087, 4881),
        ("D", 5070, "DREG", (413, 5320), 1626, 3158, 4951),
        ("INMODE", 5283, "INMODEREG", (449, 5470), 2089, 3372, 5165),
    )
}
_DSP_CONTROLS = {
    **{"CEA1": 497, "CEA2": 497, "CEB1": 514, "CEB2": 514, "CEC": 414, "CED": 513, "CEAD": 426, "CEM": 266, "CEP": 524},
    **{"RSTA": 507, "RSTB": 543, "RSTC": 84, "RSTD": 589, "RSTM": 270, "RSTP": 347},
    **{"CECTRL": 421, "CEALUMODE": 411, "CECARRYIN": 665, "CEINMODE": 603},
    **{"RSTCTRL": 469, "RSTALUMODE": 411, "RSTALLCARRYIN": 287, "RSTINMODE": 686},
}
# An operand that is handed to the next DSP: from its register, from its port, from the DSP before.
_DSP_HANDED_ON = {"A": (864, 723, 521), "B": (833, 735, 490)}


@functools.cache
def dsp(registers: frozenset[str], pre_adder: bool = False, multiplier: bool = True) -> Delays:
    """A DSP48E1 with those of DSP_REGISTERS in use. P waits for the slowest register that reaches it.

    dsp(frozenset({"MREG"})).setup["A"] == 1928
    """
    ways = _DSP_ADDER | (_DSP_MULTIPLIER if multiplier else {}) | (_DSP_PRE_ADDER if pre_adder else {})
    inputs: dict[Pin, int] = {}
    setup, launch, inside = dict(_DSP_CONTROLS), 0, 0
    for port, (delay, stops) in ways.items():
        used = [figures for register, figures in stops.items() if register in registers]
        if not used:
            inputs[port, None] = delay
            continue
        setup[port], launch = used[0][0], max(launch, used[-1][1])
        for (_, first_to_p), (second_setup, _) in itertools.pairwise(used):
            # From the first register to P, less the part of that way which lies beyond the second.
            inside = max(inside, first_to_p - (delay - second_setup))
    through: dict[Pin, dict[Pin, int]] = {
        ("P", None): inputs,
        ("PCOUT", None): {pin: delay + DSP_CASCADE for pin, delay in inputs.items()},
    }
    launches = {"P": launch, "PCOUT": 478 if "PREG" in registers else launch + DSP_CASCADE} if launch else {}
    for port, (registered, direct, cascaded) in _DSP_HANDED_ON.items():
        if f"{port}REG" in registers:
            launches[f"{port}COUT"] = registered
        else:
            through[f"{port}COUT", None] = {(port, None): direct, (f"{port}CIN", None): cascaded}
    return Delays(through, launches, setup, inside)


@functools.cache
def _block_ram(registered: frozenset[str]) -> Delays:
    """`registered` has A or B for a side whose output register is in use."""
    setup = {"ADDRARDADDR": BRAM_ADDRESS, "ADDRBWRADDR": BRAM_ADDRESS, "WEA": BRAM_WRITE, "WEBWE": BRAM_WRITE}
    setup |= {"ENARDEN": BRAM_ENABLE, "ENBWREN": BRAM_ENABLE}
    setup |= dict.fromkeys(("RSTRAMARSTRAM", "RSTRAMB", "RSTREGARSTREG", "RSTREGB", "REGCEAREGCE", "REGCEB"), 360)
    launch: dict[str, int] = {}
    through: dict[Pin, dict[Pin, int]] = {}
    for side in "AB":
        setup |= {f"DI{side}DI": BRAM_DATA, f"DIP{side}DIP": BRAM_DATA}
        out = BRAM_REGISTERED_OUT if side in registered else BRAM_OUT
        launch |= {f"DO{side}DO": out, f"DOP{side}DOP": out, f"CASCADEOUT{side}": 2872}
        through[f"DO{side}DO", None] = {(f"CASCADEIN{side}", None): 425}
    return Delays(through, launch, setup)


def _lut_ram(depth: int, reads: dict[str, str], written: str, data: tuple[str, ...]) -> Delays:
    """`reads` gives each output's address. An address is one port, or a port for each bit."""

    def ports(address: str) -> list[str]:
        return [f"{address}{bit}" for bit in ("", *range(8))]

    muxes = {128: MUXF7_SELECT, 256: MUXF7_SELECT + MUXF8}.get(depth, 0)
    through: dict[Pin, dict[Pin, int]] = {
        (output, None): {(port, None): LUT + muxes for port in ports(address)} for output, address in reads.items()
    }
    setup = dict.fromkeys(ports(written), 633 if muxes else LUT_RAM_ADDRESS) | dict.fromkeys(data, LUT_RAM_DATA)
    return Delays(through, dict.fromkeys(reads, LUT_RAM_OUT + muxes), setup | {"WE": LUT_RAM_ENABLE})


def _scalar(output: str, **inputs: int) -> dict[Pin, dict[Pin, int]]:
    return {(output, 0): {(name, 0): delay for name, delay in inputs.items()}}


def _fixed() -> dict[str, Delays]:
    shifting = {"D": SHIFT_DATA, "CE": SHIFT_ENABLE}
    cells = {
        "INV": Delays(_scalar("O", I=LUT)),
        "MUXF7": Delays(_scalar("O", I0=MUXF7, I1=MUXF7, S=MUXF7_SELECT)),
        "MUXF8": Delays(_scalar("O", I0=MUXF8, I1=MUXF8, S=MUXF8_SELECT)),
        "CARRY4": _carry(),
        "ODDR": Delays(setup=dict.fromkeys(("D1", "D2", "CE", "R", "S"), 800)),
        "SRL16E": Delays(_scalar("Q", A0=LUT, A1=LUT, A2=LUT, A3=LUT), {"Q": SHIFT_OUT}, shifting),
        "SRLC32E": Delays({("Q", 0): {("A", None): LUT}}, {"Q": SHIFT_OUT, "Q31": 1114}, shifting),
    }
    for size in range(1, 7):
        cells[f"LUT{size}"] = Delays(_scalar("O", **{f"I{pin}": LUT for pin in range(size)}))
    for name, clear in {"FDRE": "R", "FDSE": "S", "FDCE": "CLR", "FDPE": "PRE"}.items():
        setup = {"D": FLIP_FLOP_DATA, "CE": FLIP_FLOP_ENABLE, clear: FLIP_FLOP_RESET}
        cells[name] = Delays({}, {"Q": FLIP_FLOP_OUT}, setup)
    for depth in (32, 64):
        reads = {f"DO{port}": f"ADDR{port}" for port in "ABCD"}
        cells[f"RAM{depth}M"] = _lut_ram(depth, reads, "ADDRD", ("DIA", "DIB", "DIC", "DID"))
    for depth in (64, 128, 256):
        cells[f"RAM{depth}X1S"] = _lut_ram(depth, {"O": "A"}, "A", ("D",))
        cells[f"RAM{depth}X1D"] = _lut_ram(depth, {"SPO": "A", "DPO": "DPRA"}, "A", ("D",))
    for kind in ("32", "64E"):  # Vivado's reports name the single LUTs of those RAMs.
        cells[f"RAMS{kind}"] = _lut_ram(64, {"O": "ADR"}, "ADR", ("I",))
        cells[f"RAMD{kind}"] = _lut_ram(64, {"O": "RADR"}, "WADR", ("I",))
    return cells


_FIXED = _fixed()


def dsp_registers(cell: Cell) -> frozenset[str]:
    return frozenset(name for name in DSP_REGISTERS if "1" in cell.parameters.get(name, "1"))


def delays(cell: Cell) -> Delays:
    """Yosys leaves out a parameter that has its default, and gives a number in binary."""
    setting = cell.parameters.get
    if cell.type == "DSP48E1":
        return dsp(dsp_registers(cell), setting("USE_DPORT") == "TRUE", setting("USE_MULT") != "NONE")
    if cell.type in ("RAMB18E1", "RAMB36E1"):
        return _block_ram(frozenset(side for side in "AB" if "1" in setting(f"DO{side}_REG", "0")))
    if cell.type not in _FIXED:
        raise BuildError(f"the design needs a {cell.type} cell, whose timing is unknown; is a latch inferred?")
    return _FIXED[cell.type]
