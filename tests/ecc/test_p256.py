"""The kernel for NIST's prime alone."""

import pytest

from montsweep.backends.builtin import Builtin
from montsweep.check import check
from montsweep.errors import InputError, WrongResult
from montsweep.kernel import load_kernel
from montsweep.operations import scalar_mul
from montsweep.sim.simulation import Simulation
from tests.kernels.devices import check_natively, edited, native


def test_its_verilog_is_right_in_under_25_000_cycles_for_every_scalar():
    point = load_kernel("p256").point()
    hardware = Builtin(closes_timing=False).build(point)
    checked = check(point, Simulation(hardware), hardware.interface.parameters)
    assert checked.cycles_min == checked.cycles < 25_000


def test_a_wrong_fold_is_found():
    with pytest.raises(WrongResult):
        check_natively(edited("p256", "-2, 5}", "-2, 4}"))


def test_another_prime_is_refused():
    point, _, host = native("p256")
    with pytest.raises(InputError, match="the kernel ladder takes any"):
        scalar_mul.validate(host, point.knobs, 1, (1, 1), "secp256k1")
