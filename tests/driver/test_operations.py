"""Each kernel's driver.c against the reference, and against its host.py."""

import itertools
import random

import pytest

from montsweep.board import load, rsa
from montsweep.operations import operation
from montsweep.operations.curves import named_curve
from tests.driver.programs import BAD_INPUT, OK, RSA, WRONG_RESULT, run_jobs

POINTS = [
    ("cios", {"operand_bits": 100, "word_bits": 12}),
    ("fios", {"operand_bits": 128, "word_bits": 64}),
    ("two_row", {"operand_bits": 72, "word_bits": 8}),
    *(("k_row", {"operand_bits": 96, "word_bits": 16, "rows": 2, "on_chip": on}) for on in ("none", "a_n_t", "all")),
    ("scanning", {"operand_bits": 64}),
    ("orup", {"operand_bits": 64}),
    ("wide", {"operand_bits": 64}),
    ("modexp", {"operand_bits": 64}),
    ("rsa_private", RSA),
    ("ladder", {"operand_bits": 40, "multipliers": 1}),
    ("affine", {"operand_bits": 40}),
    ("p256", {}),
    ("binary_ladder", {}),
]


@pytest.mark.parametrize(("kernel", "knobs"), POINTS, ids=lambda each: each if isinstance(each, str) else "")
def test_c_and_python_give_the_reference_in_the_same_calls_and_cycles(overlays, kernel, knobs):
    acc = load(folder := overlays(kernel, **knobs), simulate=True)
    kind = operation(acc.operation)
    cases = itertools.islice(kind.cases(acc.host, acc.knobs, random.Random(1)), 3 if kernel == "p256" else 40)
    jobs = [job for job in cases if acc.operation != "rsa_private" or kind.reference(acc.host, *job) is not None]
    expected = [kind.reference(acc.host, *job) for job in jobs]
    assert acc.batch(jobs) == expected
    for together in (True, False):
        turn = run_jobs(folder, acc.operation, jobs, together)
        assert (turn.status, turn.results) == (OK, expected)
        assert (turn.calls, turn.cycles) == (acc.calls, acc.cycles)


def test_a_power_from_products_hides_a_secret_exponent(overlays):
    folder, n = overlays("scanning", operand_bits=64), 2**64 - 59
    turns = [run_jobs(folder, "modexp", [(3, e, n)]) for e in (0, 1, n - 2)]
    assert [turn.results for turn in turns] == [[pow(3, e, n)] for e in (0, 1, n - 2)]
    assert len({turn.calls for turn in turns}) == 1
    assert run_jobs(folder, "modexp", [(3, 65537, n, True)]).calls < turns[0].calls


def test_a_result_that_the_kernel_holds_back_is_an_error(overlays):
    key = rsa.generate_key(None, 128, rng=random.Random(1))
    turn = run_jobs(overlays("rsa_private", **RSA), "rsa_private", [(5, key.d + key.p - 1, key.p, key.q, key.e)])
    assert (turn.status, turn.results) == (WRONG_RESULT, [0])


@pytest.mark.parametrize(
    ("name", "job"),
    [
        ("montmul", (1, 1, 10)),
        ("montmul", (11, 1, 11)),
        ("montmul", (1, 1, 2**64 + 1)),
        ("modexp", (1, 2**64, 11)),
        ("rsa_private", (2, 3, 5, 3, 3)),
        ("scalar_mul", (1, named_curve("P-256").generator, "P-256")),
    ],
)
def test_what_the_overlay_does_not_take_never_reaches_it(overlays, name, job):
    turn = run_jobs(overlays("scanning", operand_bits=64), name, [job])
    assert (turn.status, turn.calls) == (BAD_INPUT, 0)


def test_a_batch_hides_the_bus_behind_the_kernel(overlays):
    folder, curve, pace = overlays("binary_ladder"), named_curve("B-233"), 24
    jobs = [(k, curve.generator, curve) for k in range(2, 10)]
    apart, together = (run_jobs(folder, "scalar_mul", jobs, each, pace) for each in (False, True))
    assert together.results == apart.results
    assert together.all_cycles - together.cycles < 0.6 * (apart.all_cycles - apart.cycles)

    def idle_cycles(run):
        acc = load(folder, simulate=True)
        fabric = getattr(getattr(acc._fabric.words, "_device", None), "words", acc._fabric.words)
        fabric.set_pace(pace)
        assert run(acc) == apart.results
        return fabric.cycles - acc.cycles

    assert idle_cycles(lambda acc: acc.batch(jobs)) < idle_cycles(lambda acc: [acc.scalar_mul(*j) for j in jobs]) / 2
