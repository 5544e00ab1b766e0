"""The same wrapper, driver and self-test serve every other kind of kernel."""

import pytest

from montsweep.board import load
from montsweep.board._selftest import selftest
from montsweep.errors import InputError
from tests.board.designs import overlay

N = 2**64 - 59


@pytest.mark.parametrize("kernel", ["scanning", "k_row", "wide", "interleaved"])
def test_whole_products(kernel, tmp_path):
    folder = overlay(tmp_path, kernel, operand_bits=64)
    assert selftest(folder, simulate=True)[0]["board_cases"] > 10
    acc = load(folder, simulate=True)
    assert (acc.modmul(N - 2, 3**40, N), acc.modexp(5, N - 1, N)) == (-2 * 3**40 % N, 1)


def test_an_exponentiation_is_one_call(modexp_overlay):
    assert selftest(modexp_overlay, simulate=True)[0]["board_calls"] == 1
    acc = load(modexp_overlay, simulate=True)
    assert (acc.modexp(5, N - 2, N), acc.calls) == (pow(5, -1, N), 1)
    with pytest.raises(InputError, match="exponent e is too large"):
        acc.modexp(5, 2**64, N)


def test_an_operation_whose_operands_are_not_all_integers(tmp_path):
    (row,) = selftest(overlay(tmp_path, "ladder", operand_bits=40, multipliers=1), simulate=True)
    assert row["board_calls"] == 1 and "board_arm_operation_us" in row
