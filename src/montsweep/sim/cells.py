"""What each of Yosys's logic cells computes, as C++. The helpers that it calls are in model.h."""

from montsweep.errors import BuildError
from montsweep.fabric.netlist import Bit, Cell
from montsweep.sim.words import WORD_BITS, Words, cut, extended, mask

_BITWISE = {"$and": "{} & {}", "$or": "{} | {}", "$xor": "{} ^ {}", "$xnor": "~({} ^ {})"}
_BITWISE |= {"$not": "~{}", "$pos": "{}", "$buf": "{}"}
_ARITHMETIC = {"$add": "{} + {}", "$sub": "{} - {}", "$mul": "{} * {}", "$neg": "-{}"}
_DIVISIONS = {"$div": "quotient", "$mod": "remainder"}
_SHIFTS = ("$shl", "$sshl", "$shr", "$sshr", "$shift", "$shiftx")
_ORDERS = {"$lt": "<", "$le": "<=", "$gt": ">", "$ge": ">="}
_EQUALITIES = {"$eq": "==", "$eqx": "==", "$ne": "!=", "$nex": "!="}
_LOGICAL = {"$logic_and": "{} && {}", "$logic_or": "{} || {}", "$logic_not": "!{}"}
_LOGICAL |= {"$reduce_or": "{}", "$reduce_bool": "{}"}


def parameter(cell: Cell, name: str) -> int:
    return int(cell.parameters.get(name, "0").replace("x", "0") or "0", 2)


def is_one_number(cell: Cell) -> bool:
    """Whether its words come from one expression, and not each from its own."""
    return cell.type in (*_ARITHMETIC, *_DIVISIONS, *_SHIFTS) and len(cell.connections["Y"]) > WORD_BITS


def expressions(cell: Cell, words: Words) -> list[str]:
    """For each word of its output Y, or one for them all if it `is_one_number`."""
    width = len(cell.connections["Y"])
    if cell.type in ("$mux", "$pmux"):
        return _chosen(cell, words)
    if cell.type in _BITWISE:
        pieces = zip(*map(cut, _operands(cell, width)), strict=True)
        return [f"({_BITWISE[cell.type].format(*map(words.one, each))}) & {mask(len(each[0]))}" for each in pieces]
    if cell.type not in (*_ARITHMETIC, *_DIVISIONS, *_SHIFTS):
        return [f"Word({_truth(cell, words)})", *["0ul"] * ((width - 1) // WORD_BITS)]
    number = _number(cell, words)
    return [number if is_one_number(cell) else f"Word({number}) & {mask(width)}"]


def _operands(cell: Cell, width: int) -> list[list[Bit]]:
    return [extended(cell.connections[port], width, _is_signed(cell)) for port in "AB" if port in cell.connections]


def _is_signed(cell: Cell) -> bool:
    return all(parameter(cell, f"{port}_SIGNED") for port in "AB" if port in cell.connections)


def _whole_words(cell: Cell, ports: str) -> int:
    return -(-max(len(cell.connections[port]) for port in ports) // WORD_BITS) * WORD_BITS


def _chosen(cell: Cell, words: Words) -> list[str]:
    otherwise, options, selects = (cell.connections[port] for port in "ABS")
    width, chosen = len(otherwise), words.each(otherwise)
    for k, select in enumerate(selects):
        option = words.each(options[k * width : (k + 1) * width])
        chosen = [f"{words.one([select])} ? {new} : {old}" for new, old in zip(option, chosen, strict=True)]
    return chosen


def _number(cell: Cell, words: Words) -> str:
    if cell.type in _ARITHMETIC:
        return _ARITHMETIC[cell.type].format(*map(words.number, _operands(cell, len(cell.connections["Y"]))))
    if cell.type in _DIVISIONS:
        operands = map(words.number, _operands(cell, _whole_words(cell, "ABY")))
        return f"{_DIVISIONS[cell.type]}<{int(_is_signed(cell))}>({', '.join(operands)})"
    a, b, y = (cell.connections[port] for port in "ABY")
    is_signed = bool(parameter(cell, "A_SIGNED")) and cell.type != "$shiftx"
    keeps_sign = is_signed and cell.type == "$sshr"
    shifted = words.number(extended(extended(a, max(len(a), len(y)), is_signed), _whole_words(cell, "AY"), keeps_sign))
    if cell.type in ("$shift", "$shiftx") and parameter(cell, "B_SIGNED"):
        return f"either_way({shifted}, {words.one(extended(b, WORD_BITS, True))})"
    direction = "up" if cell.type in ("$shl", "$sshl") else "down_with_sign" if keeps_sign else "down"
    return f"{direction}({shifted}, {words.amount(b)})"


def _truth(cell: Cell, words: Words) -> str:
    inputs = [cell.connections[port] for port in "AB" if port in cell.connections]
    if cell.type in _LOGICAL:
        return _LOGICAL[cell.type].format(*map(words.any, inputs))
    if cell.type == "$reduce_and":
        return " && ".join(f"{words.one(each)} == {mask(len(each))}" for each in cut(inputs[0]))
    if cell.type in ("$reduce_xor", "$reduce_xnor"):
        return f"{'!' * (cell.type == '$reduce_xnor')}__builtin_parityl({' ^ '.join(words.each(inputs[0]))})"
    if cell.type in _EQUALITIES:
        pairs = zip(*map(words.each, _operands(cell, max(map(len, inputs)))), strict=True)
        return f"({' | '.join(f'({a} ^ {b})' for a, b in pairs)}) {_EQUALITIES[cell.type]} 0"
    if cell.type in _ORDERS:
        a, b = map(words.number, _operands(cell, _whole_words(cell, "AB")))
        return (
            f"with_sign({a}) {_ORDERS[cell.type]} with_sign({b})"
            if _is_signed(cell)
            else f"{a} {_ORDERS[cell.type]} {b}"
        )
    raise BuildError(f"the Verilog has a cell {cell.type}, which cannot be simulated")
