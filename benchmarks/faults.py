"""Plants faults in the shipped kernels, and counts those that the check catches: python benchmarks/faults.py [EACH]

EACH faults go into each design, one at a time, evenly of five kinds. Only the native half of the check runs, since a
fault in the C++ is in its hardware too. A fault that passes is then tried on five times as many other cases. If none of
those shows it, it is listed as probably harmless: read it to be sure.
"""

import collections
import itertools
import random
import re
import sys
import tempfile
from pathlib import Path

import msgspec

from montsweep.check.judge import NativeJudge
from montsweep.check.runner import named_operands
from montsweep.check.survey import cases_wanted, survey
from montsweep.cxx import clang
from montsweep.errors import BuildError, WrongResult
from montsweep.kernel import load_kernel
from montsweep.kernel.truth import Vector
from montsweep.model.design import write_files
from montsweep.operations import operation

# Short operands keep the run short. The words stay at 32 bits, where random operands miss the most.
DESIGNS = [
    *((name, {"operand_bits": 256}) for name in ("cios", "fios", "two_row", "k_row", "wide")),
    *(("scanning", {"operand_bits": 256, "order": order}) for order in ("cios", "fios", "sos", "fips", "cihs")),
    ("interleaved", {"operand_bits": 128}),
    ("interleaved", {"operand_bits": 128, "radix": 8, "booth": True}),
    ("modexp", {"operand_bits": 96}),
    ("ladder", {"operand_bits": 32, "multipliers": 2}),
    ("divider", {"operand_bits": 128}),
    ("affine", {"operand_bits": 16}),
    ("gf2mul", {"operand_bits": 163}),
]
FAULTS = {
    "a dropped carry": [(r" [-+] (carry|bit|borrow|excess|extra|from_above|top|high)\w*\b(?![(\[])", "")],
    "a narrowed sum": [(r"ap_uint<([^<>]*[-+*][^<>]*)>", r"ap_uint<\1 - 1>"), (r"\b(\w+) \+ (\w+);", r"\1 | \2;")],
    "a bound off by one": [(r"(for \([^;]*; \w+ <=? [^;]+);", r"\1 - 1;"), (r"(for \(int \w+ = [^;,]+);", r"\1 + 1;")],
    "< for <=": [(" < ", " <= "), (" <= ", " < "), (" > ", " >= "), (" >= ", " > ")],
    "a wrong constant": [(r"(?<![\w.])(\d+)\b", lambda number: str(int(number[1]) + 1))],
}


def compiled_lines(point):
    """The lines that the preprocessor keeps, but for those of functions that this design never calls."""
    design, lines = point.design(), set()
    with tempfile.TemporaryDirectory() as folder:
        write_files(Path(folder), design.files)
        text = clang.run(["clang", *clang.flags(design), "-E", design.sources[0]], Path(folder))
    for start, file, body in re.findall(r'^# (\d+) "(?:\./)?([^"]*)".*\n((?:(?!# \d).*\n)*)', text, re.M):
        lines |= {(file, number) for number, line in enumerate(body.split("\n"), int(start)) if line.strip()}
    called = set(NativeJudge(point, strict=True).device.lines)
    is_statement = re.compile(r" +(?!typedef|static const)\S").match
    return [
        (file, number)
        for file, number in sorted(lines)
        if file in design.files
        and (f"{file}:{number}" in called or not is_statement(design.files[file].split("\n")[number - 1]))
    ]


def faults(point, rng):
    """Yields the kind, the place, the new line and the faulty point, taking the kinds in turn."""
    kernel, found = point.kernel, collections.defaultdict(list)
    for file, number in compiled_lines(point):
        code = kernel.files[file].split("\n")[number - 1].partition("//")[0]
        for kind, changes in FAULTS.items() if not re.search("#|static_assert", code) else ():
            for old, new in changes:
                for match in re.finditer(old, code):
                    text = new(match) if callable(new) else match.expand(new)
                    found[kind].append((kind, file, number, code[: match.start()] + text + code[match.end() :]))
    shuffled = [rng.sample(each, len(each)) for each in found.values()]
    for kind, file, number, line in filter(None, itertools.chain(*itertools.zip_longest(*shuffled))):
        lines = kernel.files[file].split("\n")
        lines[number - 1] = line
        faulty = msgspec.structs.replace(kernel, files=kernel.files | {file: "\n".join(lines)})
        yield kind, f"{file}:{number}", line.strip(), msgspec.structs.replace(point, kernel=faulty)


def verdict(point):
    try:
        survey(point)
    except WrongResult:
        return "caught"
    judge, name = NativeJudge(point, strict=False), point.kernel.operation
    cases = operation(name).hard_cases(judge.runner.host, point.knobs, random.Random(2), ())
    try:
        for operands in itertools.islice(cases, 5 * cases_wanted()):
            judge.run(Vector(named_operands(name, operands)))
    except WrongResult:
        return "MISSED"
    return "probably harmless"


def main(each=15):
    counts = collections.Counter()
    for name, knobs in DESIGNS:
        point, tried = load_kernel(name).point(**knobs), collections.Counter()
        for kind, place, line, faulty in faults(point, random.Random(1)):
            try:
                outcome = verdict(faulty)
            except BuildError:
                continue
            tried[outcome] += 1
            if outcome != "caught":
                print(f"  {outcome}: {kind} at {place}: {line}", flush=True)
            if tried.total() == each:
                break
        print(f"{point.id}: {tried['caught']} of {tried.total()} caught", flush=True)
        counts += tried
    changing = counts["caught"] + counts["MISSED"]
    print(f"Caught {counts['caught']} of the {changing} faults known to change the function (target 99 %).")
    print(f"{counts['probably harmless']} more are probably harmless.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
