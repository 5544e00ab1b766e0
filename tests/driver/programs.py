"""Builds the tests' C programs, and talks to jobs.c."""

import functools
import subprocess
from pathlib import Path
from typing import NamedTuple

from montsweep.operations.curves import named_curve
from montsweep.overlay._programs import build_program

HERE = Path(__file__).parent
STRICT = ("-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-O0")
RSA = {"operand_bits": 128, "window": 2, "clock_ns": 10}
OK, BAD_INPUT, NO_BOARD, WRONG_DESIGN, TIMEOUT, WRONG_RESULT = range(6)


class Turn(NamedTuple):
    results: list
    status: int
    calls: int
    cycles: int
    bus_words: int
    all_cycles: int


@functools.cache
def program(folder, source):
    out = folder.with_name(f"{folder.name}-{Path(source).stem}")
    build_program(folder, [HERE / source, *STRICT], out, simulate=True)
    return out


def output(*command, given=None):
    done = subprocess.run(list(map(str, command)), input=given, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _numbers(operation, job):
    if operation == "scalar_mul":
        curve = named_curve(job[2])
        return job[0], *job[1], curve.bits, getattr(curve, "p", None) or curve.polynomial, curve.a, curve.b
    return (*job, False)[:4] if operation == "modexp" else job


def run_jobs(folder, operation, jobs, together=True, pace=0):
    given = " ".join(f"{x:x}" for x in [len(jobs), *(x for job in jobs for x in _numbers(operation, job))])
    lines = output(program(folder, "jobs.c"), operation, pace, int(together), given=given).split("\n")[:-1]
    *rows, totals = ([int(word, 16) for word in line.split()] for line in lines)
    return Turn([row[0] if len(row) == 1 else tuple(row) or None for row in rows], *totals)
