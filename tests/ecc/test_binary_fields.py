"""GF(2^m), curves over it in Python, and the kernel gf2mul."""

import dataclasses
import itertools
import random
from types import SimpleNamespace

import pytest

from montsweep.errors import BuildError, InputError
from montsweep.operations import gf2mul
from montsweep.operations.curves import curve_names, named_curve
from montsweep.operations.polynomials import divide, is_irreducible, multiply, square, standard_polynomial
from montsweep.operations.stored import from_stored, to_stored
from tests.ecc.toys import SMALL_BINARY, points
from tests.kernels.devices import check_natively, planned_check


def test_the_products_of_fips_197():
    assert multiply(0x57, 0x83, 0x11B) == 0xC1
    assert multiply(0x57, 0x13, 0x11B) == 0xFE


@pytest.mark.parametrize("bits", [163, 193, 233])
def test_squares_and_quotients_agree_with_products(bits):
    rng, f = random.Random(bits), standard_polynomial(bits)
    for a, b in ((rng.getrandbits(bits), rng.getrandbits(rng.randint(1, bits)) | 1) for _ in range(50)):
        assert square(a, f) == multiply(a, a, f)
        assert divide(multiply(a, b, f), b, f) == a


def test_as_many_polynomials_are_irreducible_as_gauss_counted():
    assert [sum(map(is_irreducible, range(1 << m, 2 << m))) for m in range(1, 10)] == [2, 1, 2, 3, 6, 9, 18, 30, 56]


def test_the_points_of_a_small_curve_are_a_group():
    curve, every = SMALL_BINARY, points(SMALL_BINARY)
    assert len(every) + 1 == curve.order * curve.cofactor
    assert all(curve.multiply(len(every) + 1, point) is None for point in every)
    for p, q, r in itertools.product(every[::3], repeat=3):
        assert curve.add(curve.add(p, q), r) == curve.add(p, curve.add(r, q))


def test_each_x_gives_its_points_and_no_other():
    known = {(point[0], SMALL_BINARY.is_odd(point)): point for point in points(SMALL_BINARY)}
    assert len(known) == len(points(SMALL_BINARY))
    for x, odd in itertools.product(range(34), (False, True)):
        if (x, odd) in known:
            assert SMALL_BINARY.point_at(x, odd) == known[x, odd]
        else:
            with pytest.raises(InputError, match="not on the curve"):
                SMALL_BINARY.point_at(x, odd)


@pytest.mark.parametrize("name", curve_names(binary=True))
def test_a_named_curve_has_its_order_and_can_be_stored(name):
    curve = named_curve(name)
    assert curve.polynomial == standard_polynomial(curve.bits)
    assert curve.multiply(curve.order, curve.generator) is None
    assert from_stored(to_stored(curve)) == curve


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"polynomial": 0b100001}, "must be irreducible"),
        ({"polynomial": 0x11B}, "of an odd degree"),
        ({"polynomial": 1 << 10**6 + 1 | 3}, "below 1024"),
        ({"a": 32}, "at most 5 bits"),
        ({"b": 0}, "singular"),
        ({"b": -1}, "must not be negative"),
        ({"generator": (1, 32)}, "not on the curve"),
    ],
    ids=range(7),
)
def test_a_wrong_curve_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        dataclasses.replace(SMALL_BINARY, **change)


@pytest.mark.parametrize(
    "knobs",
    [
        {"operand_bits": 163, "fold": 3},
        {"operand_bits": 193, "fold": 1},
        {"operand_bits": 163, "multiplier": "digit", "digit_bits": 1},
        {"operand_bits": 193, "multiplier": "digit", "digit_bits": 128},
    ],
    ids=str,
)
def test_each_multiplier_in_cpp(knobs):
    assert check_natively("gf2mul", **knobs).cases_native == 40


@pytest.mark.parametrize(("knobs", "cycles"), [({}, 11), ({"multiplier": "digit", "operand_bits": 163}, 8)])
def test_a_product_takes_its_steps_and_two_cycles_more(knobs, cycles):
    checked, _ = planned_check("gf2mul", clock_ns=20, **knobs)
    assert (checked.cycles, checked.constant_time) == (cycles, True)


def test_operands_must_be_elements_of_the_hosts_field():
    with pytest.raises(InputError, match="b is too large: an element of this field has 8 bits"):
        gf2mul.validate(SimpleNamespace(polynomial=0x11B), {}, 255, 256)
    with pytest.raises(BuildError, match="must set `polynomial`"):
        gf2mul.validate(SimpleNamespace(), {}, 1, 1)
