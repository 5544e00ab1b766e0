"""The translation of Verilog into C++, against Python's integers."""

import ctypes
import operator
import random

import pytest

from montsweep.errors import BuildError
from montsweep.sim.model import build_model


def truncated(a, b):
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1)


def operators(width):
    ones = (1 << width) - 1
    plain = {"+": "add", "-": "sub", "*": "mul", "&": "and_", "|": "or_", "^": "xor"}
    plain |= {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
    return {f"a {sign} b": getattr(operator, name) for sign, name in plain.items()} | {
        "a / b": truncated,
        "a % b": lambda a, b: a - b * truncated(a, b),
        "a ~^ b": lambda a, b: ~(a ^ b),
        "-a": lambda a, b: -a,
        "&a": lambda a, b: a & ones == ones,
        "^a": lambda a, b: (a & ones).bit_count() % 2,
        "!a || a[0] && b": lambda a, b: not a or bool(a & 1 and b),
        "a << b": lambda a, b: a << min(b & ones, 999),
        "a >>> b": lambda a, b: a >> min(b & ones, 999),
        "{a} >> b": lambda a, b: (a & ones) >> min(b & ones, 999),
        "a[b[1:0] +: 3]": lambda a, b: a >> (b & 3) & 7,
        "b[0] ? a : b": lambda a, b: a if b & 1 else b,
    }


class Module:
    def __init__(self, ports, body):
        names = [each.split()[-1] for each in ports]
        pins = ", ".join(f"words(top.p_{name})" for name in names)
        harness = (
            f"static Top top; EXPORT void* pins[] = {{{pins}}}; EXPORT bool tick() {{ return cycle(top, []{{}}); }}"
        )
        self.library = build_model({"top.v": f"module top({', '.join(ports)}); {body} endmodule"}, "top", harness)
        self.library.tick.restype = ctypes.c_bool
        self.pins = dict(zip(names, (ctypes.c_size_t * len(names)).in_dll(self.library, "pins"), strict=True))

    def tick(self, width=8, **inputs):
        for name, value in inputs.items():
            size = -(-width // 8)
            ctypes.memmove(self.pins[name], (value % (1 << width)).to_bytes(size, "little"), size)
        return self.library.tick()

    def read(self, name, width=8):
        return int.from_bytes(ctypes.string_at(self.pins[name], -(-width // 8)), "little")


@pytest.mark.parametrize("sign", ["", "signed"])
@pytest.mark.parametrize(("width", "result"), [(7, 12), (64, 64), (60, 70), (130, 40), (129, 200)])
def test_every_operator(sign, width, result):
    known, rng = operators(width), random.Random(width)
    ports = [f"input {sign} [{width - 1}:0] {name}" for name in "ab"]
    ports += [f"output [{result - 1}:0] y{k}" for k in range(len(known))]
    top = Module(ports, "".join(f"assign y{k} = {text};" for k, text in enumerate(known)))
    for _ in range(200):
        a, b = (rng.choice([1, -1, 1 << width - 1, rng.randrange(1, 127), rng.getrandbits(width) | 2]) for _ in "ab")
        a = rng.choice([a, a, a, b, 0])
        top.tick(width, a=a, b=b)
        half = 1 << width - 1 if sign else 0
        a, b = ((each + half) % (1 << width) - half for each in (a, b))
        for k, (text, function) in enumerate(known.items()):
            assert top.read(f"y{k}", result) == function(a, b) % (1 << result), (text, a, b)


def test_registers_hold_and_the_last_write_wins():
    body = """
      reg [7:0] ram [2:5]; initial begin q = 7; ram[2] = 9; end
      wire [7:0] shared = d * 3;
      always @(posedge clk) begin
        if (a) q <= shared; else if (b) q <= ram[d];
        if (!b) r <= q + shared;
        if (a) ram[d] <= q;
        if (b) ram[d][3:0] <= 4'd5;
      end"""
    top = Module(["input clk", "input a", "input b", "input [7:0] d", "output reg [7:0] q", "output reg [7:0] r"], body)
    rng, q, r, ram = random.Random(1), 7, 0, {2: 9, 3: 0, 4: 0, 5: 0}
    for _ in range(300):
        a, b, d = rng.randrange(2), rng.randrange(2), rng.randrange(2, 6)
        changed, before = top.tick(a=a, b=b, d=d), (q, r, dict(ram))
        assert (top.read("q"), top.read("r")) == (q, r)
        stored = q if a else ram[d]
        q, r, ram[d] = (
            3 * d if a else ram[d] if b else q,
            r if b else (q + 3 * d) % 256,
            stored & 240 | 5 if b else stored,
        )
        assert changed >= (before != (q, r, ram))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("wire [1:0] x = x + a; always @* y = x;", "a loop of logic"),
        ("always @(negedge a) y <= ~y;", "the rising edge of one clock"),
    ],
)
def test_what_cannot_be_simulated_is_refused(body, message):
    with pytest.raises(BuildError, match=message):
        Module(["input a", "output reg y"], body)
