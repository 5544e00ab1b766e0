"""Whole products, word by word: the five orders, and k rows."""

import itertools

import pytest

from montsweep.errors import WrongResult
from tests.kernels.devices import check_natively, check_verilog, edited, native
from tests.marks import slow

ORDERS = ["cios", "fios", "sos", "fips", "cihs"]
ON_CHIP = ["none", "t", "a_n_t", "all"]


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize(("operand_bits", "word_bits"), [(64, 64), (1024, 17), slow(4096, 8)])
def test_each_order_is_right_in_one_call(order, operand_bits, word_bits):
    assert check_natively("scanning", order=order, operand_bits=operand_bits, word_bits=word_bits).calls == 1


@pytest.mark.parametrize("order", ORDERS)
def test_each_order_pipelines_fully_and_takes_the_same_cycles_for_any_operands(order):
    checked, ii = check_verilog("scanning", order=order, operand_bits=160)
    assert (ii, checked.cycles_min, checked.bus_words) == (1, checked.cycles, 4 * 5 + 3)


def test_one_multiplier_can_do_all_the_products():
    assert check_verilog("scanning", order="fios", operand_bits=128, word_bits=16, multipliers=1)[1] >= 2


@pytest.mark.parametrize("on_chip", ON_CHIP)
@pytest.mark.parametrize(
    ("rows", "operand_bits", "word_bits"), [(1, 256, 8), slow(1, 4096, 8), (3, 1024, 17), (16, 64, 64)]
)
def test_k_rows_are_right(on_chip, rows, operand_bits, word_bits):
    checked = check_natively("k_row", on_chip=on_chip, rows=rows, operand_bits=operand_bits, word_bits=word_bits)
    assert checked.calls == (1 if on_chip == "all" else 2 * -(-operand_bits // (rows * word_bits)))


def test_each_operand_that_stays_on_chip_saves_transfers():
    words = [check_natively("k_row", on_chip=on_chip).bus_words for on_chip in ON_CHIP]
    assert all(more > fewer for more, fewer in itertools.pairwise(words))


@pytest.mark.parametrize("on_chip", ["t", "all"])
def test_k_rows_take_a_word_a_cycle(on_chip):
    assert check_verilog("k_row", on_chip=on_chip, rows=3, operand_bits=192, word_bits=16)[1] == 1


@pytest.mark.parametrize(
    ("name", "knobs"), [*(("scanning", {"order": order}) for order in ORDERS), ("k_row", {"rows": 2})]
)
def test_moduli_just_below_r_carry_into_the_top_word(name, knobs):
    _, _, host = native(name, operand_bits=64, word_bits=8, **knobs)
    for gap, i, j in itertools.product((1, 3, 255, 257, 65537), (1, 2, 256), (1, 3, 255)):
        n = host.R - gap
        assert host.montmul(n - i, n - j, n) == i * j * pow(host.R, -1, n) % n


@pytest.mark.parametrize(("old", "new"), [("no_borrow = 1", "no_borrow = 0"), ("!top && !no_borrow", "!no_borrow")])
def test_a_broken_last_subtraction_is_wrong(old, new):
    with pytest.raises(WrongResult, match="the result is"):
        check_natively(edited("scanning", old, new))
