import itertools
import random

import pytest

from montsweep.backends.builtin import Builtin
from montsweep.check import check
from montsweep.cxx.device import NativeDevice
from montsweep.errors import InputError
from montsweep.kernel import load_kernel
from montsweep.operations import load_host
from montsweep.sim.simulation import Simulation
from tests.kernels.devices import check_verilog
from tests.marks import slow


@pytest.mark.parametrize(("radix", "booth", "serial"), list(itertools.product([2, 4, 8], *[[False, True]] * 2)))
def test_every_design_multiplies(radix, booth, serial):
    # Between them, these sizes leave a top digit of every length.
    bits = 17 + booth + 2 * serial
    point = load_kernel("interleaved").point(operand_bits=bits, radix=radix, booth=booth, serial=serial)
    device = NativeDevice(point.design())
    check(point, device, device.parameters)
    host, rng = load_host(point.kernel.host_source, device, point.knobs), random.Random(1)
    for _ in range(300):
        n = rng.getrandbits(rng.choice([3, 9, bits, bits])) | 1
        a, b = rng.randrange(n), rng.randrange(n)
        assert host.modmul(a, b, n) == a * b % n


@pytest.mark.parametrize(("radix", "bits"), [(2, 16), (4, 17), (8, 19), (16, 18), slow(16, 65)])
def test_the_carry_save_design_multiplies_in_constant_time(radix, bits):
    checked, _ = check_verilog("interleaved", operand_bits=bits, radix=radix, carry_save=True)
    assert checked.cycles_min == checked.cycles


@pytest.mark.parametrize(
    ("radix", "booth", "clock_ns", "published"),
    [(4, False, 25, 133), (4, True, 25, 131), (8, False, 35, 92), (8, True, 35, 90)],
)
def test_cycles_are_within_five_of_javeeds_table_4_7(radix, booth, clock_ns, published):
    point = load_kernel("interleaved").point(radix=radix, booth=booth, clock_ns=clock_ns)
    hardware = Builtin(closes_timing=False).build(point)
    assert [(each.width, each.size) for each in hardware.interface.parameters] == [(256, 1)] * 4
    assert abs(check(point, Simulation(hardware), hardware.interface.parameters).cycles - published) <= 5


def test_a_serial_design_on_the_board_at_a_clock_that_splits_its_step(board):
    acc = board("interleaved", operand_bits=33, radix=8, booth=True, serial=True, clock_ns=8)
    n = 2**33 - 9
    assert acc.modmul(n - 1, n - 2, n) == 2
    assert acc.modexp(12345, 65537, n) == pow(12345, 65537, n)
    with pytest.raises(InputError, match="below the modulus"):
        acc.modmul(n, 1, n)
