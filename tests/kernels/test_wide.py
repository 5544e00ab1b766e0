"""The wide product, and the exponentiation on it."""

import random
import types

import pytest

from montsweep.backends import load_backend
from montsweep.check.runner import Meter
from montsweep.errors import InputError, WrongResult
from montsweep.kernel import load_kernel
from montsweep.operations import load_host, modexp
from montsweep.operations.modular import striped
from montsweep.sim.simulation import Simulation
from tests.kernels.devices import check_natively, check_verilog, edited, native, planned_check
from tests.marks import slow


@pytest.mark.parametrize(
    ("operand_bits", "digit_bits", "lookahead"),
    [
        (64, 17, 0),
        (64, 34, 6),  # The quotient's limbs outnumber the operand's.
        (95, 17, 1),  # 2n just fills the top limb,
        (96, 17, 3),  # and here it spills one bit.
        (96, 17, 2),  # R is no more than 4 * 2^96.
        (521, 24, 3),
        (1024, 34, 4),
        (4096, 17, 2),
    ],
)
def test_results_below_2n_can_be_multiplied_again(operand_bits, digit_bits, lookahead):
    _, _, host = native("wide", operand_bits=operand_bits, digit_bits=digit_bits, lookahead=lookahead)
    rng, limit = random.Random(1), 2**operand_bits
    assert 4 * limit <= host.R
    for n in (1, 3, limit - 1, limit // 2 + 1, striped(limit, 24, rng) | 1, rng.randrange(limit) | 1):
        stripes = [(striped(2 * n, 24, rng), striped(2 * n, 17, rng)) for _ in range(8)]
        for a, b in [(2 * n - 1, 2 * n - 1), (n, 2 * n - 1), (0, n), *stripes]:
            t = host.run("t", a=a, b=b, n=n)
            assert t < 2 * n and (t * host.R - a * b) % n == 0


@pytest.mark.parametrize(
    ("knobs", "ii"),
    [
        ({}, 1),
        ({"lookahead": 1}, 2),
        ({"lookahead": 1, "clock_ns": 12}, 1),
        ({"lookahead": 1, "sharing": 4}, 4),
        ({"lookahead": 4, "digit_bits": 34, "clock_ns": 13}, 1),
    ],
)
def test_the_verilog_is_right_and_lookahead_buys_the_clock(knobs, ii):
    checked, reached = (planned_check if knobs else check_verilog)("wide", operand_bits=256, **knobs)
    assert (reached, checked.calls, checked.cycles_min) == (ii, 1, checked.cycles)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("wide", "passes[j] = limbs[j] == Limb(-1)", "passes[j] = 0"),
        ("wide", "ap_uint<kDigitBits + 2> top", "ap_uint<kDigitBits> top"),
        ("modexp", "if (is_n)", "if (false)"),
        ("modexp", "squarings_due = kWindowBits", "squarings_due = kWindowBits - (window == 9)"),
    ],
)
def test_a_broken_carry_or_reduction_is_wrong(name, old, new):
    with pytest.raises(WrongResult, match="the result is"):
        check_natively(edited(name, old, new), operand_bits=256)


@pytest.mark.parametrize(
    ("operand_bits", "window", "digit_bits"), [(64, 1, 17), (64, 6, 17), (65, 2, 24), (127, 3, 34), slow(512, 5, 17)]
)
def test_powers_are_right(operand_bits, window, digit_bits):
    knobs = {"operand_bits": operand_bits, "window": window, "digit_bits": digit_bits}
    assert check_natively("modexp", **knobs).calls == 1
    _, _, host = native("modexp", **knobs)
    n = 2**operand_bits - 1
    for x, e, modulus in [(0, 0, 1), (0, 7, 1), (0, 7, n), (1, n, n), (n - 1, 1, n), (2, 65537, n), (3, 2, 9)]:
        assert host.modexp(x, e, modulus) == pow(x, e, modulus)


def test_an_exponentiation_takes_constant_time_and_a_window_shortens_it():
    narrow, wide = (planned_check("modexp", operand_bits=128, window=window)[0] for window in (1, 4))
    assert wide.cycles_min == wide.cycles < 0.7 * narrow.cycles


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "return digit;",
            "return digit == 0 && window > 1 && window < kWindows ? Slot((squarings_due--, kResult)) : Slot(digit);",
        ),
        ("reduce:", "  if (!is_n) return;\nreduce:"),
    ],
    ids=["skips windows of zeros", "reduces only when it must"],
)
def test_a_right_answer_in_a_time_that_depends_on_the_data_is_wrong(old, new):
    with pytest.raises(WrongResult, match=r"not constant-time: \d+ cycles for modexp\(x="):
        check_verilog(edited("modexp", old, new), operand_bits=64)


def test_a_public_exponent_costs_only_its_length():
    point = load_kernel("modexp").point(operand_bits=256)
    hardware, n = load_backend().build(point), 2**256 - 189
    meter = Meter(Simulation(hardware), hardware.interface.parameters)
    host = load_host(point.kernel.host_source, meter, point.knobs)
    assert host.modexp(3, 65537, n) == host.modexp_public(3, 65537, n) == pow(3, 65537, n)
    assert host.modexp_public(3, n, n) == pow(3, n, n)
    secret, short, long = meter.cycles
    assert short < secret / 12
    assert long == secret


@pytest.mark.parametrize(("operand_bits", "lookahead"), [(64, 1), (100, 6), (1024, 3), (2048, 2)])
def test_orups_results_can_be_multiplied_again(operand_bits, lookahead):
    _, device, host = native("orup", operand_bits=operand_bits, lookahead=lookahead)
    rng = random.Random(1)
    for n in (3, host.limit - 1, striped(host.limit, 16, rng) | 1):
        bound = 2 * n * host.low
        for a, b in [(bound - 1, bound - 1), *((striped(bound, 24, rng), striped(bound, 16, rng)) for _ in range(8))]:
            device.call(a=a, b=b, inverse=pow(host.low, -1, n))
            (t,) = device.read("return")
            assert t < bound and (t * host.R - a * b) % n == 0


def test_orups_verilog_takes_a_digit_a_cycle_on_a_fast_clock():
    checked, ii = check_verilog("orup", operand_bits=128, clock_ns=4.4)
    assert ii == 1
    assert checked.cycles < 128 // 16 + 20


@pytest.mark.parametrize("bits", [8, 64, 521])
def test_the_cases_are_valid_and_span_the_exponents(bits):
    host = types.SimpleNamespace(limit=2**bits)
    cases = list(modexp.cases(host, {}, random.Random(1)))
    for case in cases:
        modexp.validate(host, {}, *case)
    assert {0, 2**bits - 1} <= {e for _, e, _ in cases}
    assert any(x and pow(x, e, n) == 0 for x, e, n in cases)


@pytest.mark.parametrize(
    ("operands", "message"),
    [
        ((1, 256, 11), "the exponent e is too large: it has 9 bits, and this kernel takes 8"),
        ((1, -1, 11), "e must not be negative"),
        ((1, "3", 11), "e must be an integer"),
        ((11, 1, 11), "x is too large"),
        ((1, 1, 10), "must be odd"),
    ],
)
def test_bad_operands_are_refused(operands, message):
    with pytest.raises(InputError, match=message):
        modexp.validate(types.SimpleNamespace(limit=256), {}, *operands)
