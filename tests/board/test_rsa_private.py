import random

import pytest

from montsweep.board import load, rsa
from montsweep.board._selftest import selftest
from montsweep.check import record
from montsweep.errors import InputError, WrongResult
from montsweep.kernel import load_kernel
from tests.board.designs import overlay
from tests.kernels.devices import check_natively, edited
from tests.marks import slow

KEY, OTHER = (rsa.generate_key(None, 128, rng=random.Random(seed)) for seed in (1, 2))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return overlay(tmp_path_factory.mktemp("rsa"), "rsa_private", operand_bits=128, window=2, clock_ns=10)


def test_the_key_is_loaded_once_and_every_key_takes_the_same_cycles(folder):
    acc, cycles = load(folder, simulate=True), set()
    for key in (KEY, OTHER):
        rsa.private_operation(acc, key, 2)
        for x in (0, 1, key.p, key.n - 1, 0xC0FFEE):
            calls, before = acc.calls, acc.cycles
            assert rsa.private_operation(acc, key, rsa.public_operation(acc, key.public, x)) == x
            assert acc.calls - calls == 1
            cycles.add(acc.cycles - before)
    assert len(cycles) == 1


def test_the_key_cannot_be_read_back(folder):
    acc = load(folder, simulate=True)
    rsa.private_operation(acc, KEY, 5)
    assert not any(acc.read("constants") + acc.read("lists"))


def test_the_next_keys_lists_cannot_read_what_the_last_one_left(folder):
    acc = load(folder, simulate=True)
    rsa.private_operation(acc, KEY, 5)
    host, plain_product = acc.host, 3 << 29 | acc.host.product << 14
    constants = host.constants
    host.constants = lambda *primes: [x * (not host.into <= at < host.other) for at, x in enumerate(constants(*primes))]
    # The secret list gives out a power from the table. The public one gives 0, and so passes the check for x = 0.
    length = len(host.whole(host.secret_power(3, KEY.p)))
    host.secret_power = lambda *_: [host.powers[2], *[plain_product | host.other] * (length - 1)]
    host.public_power = lambda _: [plain_product | host.into]
    host.whole = list
    assert acc.rsa_private(0, OTHER.d, OTHER.p, OTHER.q, OTHER.e) == 0


def test_a_result_that_is_right_modulo_one_prime_never_leaves(folder):
    acc = load(folder, simulate=True)
    assert acc.rsa_private(5, KEY.d + KEY.p - 1, KEY.p, KEY.q, KEY.e) is None
    assert not any(acc.read("y"))
    assert rsa.private_operation(acc, KEY, 5) == pow(5, KEY.d, KEY.n)


def test_a_fault_in_the_fabric_is_an_error(folder):
    acc = load(folder, simulate=True)
    constants = acc.host.constants
    acc.host.constants = lambda *primes: [constants(*primes)[0] ^ (primes[0] == KEY.p), *constants(*primes)[1:]]
    with pytest.raises(WrongResult, match="its result was held back"):
        rsa.private_operation(acc, KEY, 5)


def test_a_key_that_is_too_long_is_refused(folder):
    with pytest.raises(InputError, match="has 65 bits, and this kernel takes 64"):
        rsa.private_operation(load(folder, simulate=True), rsa.generate_key(None, 130, rng=random.Random(1)), 5)


def test_the_self_test_leaves_out_loading_the_key(folder):
    assert selftest(folder, simulate=True)[0]["board_calls"] == 1


@pytest.mark.parametrize(
    ("bits", "lanes", "window", "lookahead"), [(130, 1, 1, 1), (250, 2, 6, 6), slow(1024, 2, 5, 3)]
)
def test_every_shape_is_right(bits, lanes, window, lookahead):
    checked = check_natively("rsa_private", operand_bits=bits, lanes=lanes, window=window, lookahead=lookahead)
    assert checked.calls == 1
    assert checked.bus_words <= 2 * -(-bits // 32) + 4


def test_a_kernel_that_skips_its_check_is_wrong():
    with pytest.raises(WrongResult):
        check_natively(edited("rsa_private", "is_right &= t[j] == x[j];", ""), operand_bits=128)


def test_a_vitis_bench_loads_the_key_and_does_not_count_that():
    groups = record(load_kernel("rsa_private").point(operand_bits=128), operations=1)
    assert [(call.before["loads"], call.counted) for (call,) in groups] == [([1], False), ([0], True)]
