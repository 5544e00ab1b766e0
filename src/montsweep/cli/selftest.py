"""`montsweep selftest`. It runs on the board, so it imports only the driver."""

import argparse
import csv
from pathlib import Path
from typing import Any

from montsweep.board._selftest import selftest


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("overlay", type=Path, help="a folder that `montsweep overlay` wrote")
    parser.add_argument("--simulate", action="store_true", help="use the simulated board")
    parser.add_argument("--out", type=Path, metavar="CSV", help="default: selftest.csv or simulated.csv in the folder")


def _show(row: dict[str, Any], simulate: bool) -> None:
    got = {name.removeprefix("board_"): value for name, value in row.items()}
    where = f"the simulated {got['name']}" if simulate else f"the {got['name']}"
    print(f"{got['point']} on {where} at {1000 / got['clock_ns']:.4g} MHz: all {got['cases']} answers are right.")
    if got["matches_sweep"]:
        verdict = "as in the sweep"
    elif got["sweep_cycles"]:
        verdict = f"which differs from the sweep, where it took {got['sweep_cycles']:,} cycles"
    else:
        verdict = "with no sweep to compare with"
    print(
        f"One operation: {got['cycles']:,} cycles ({got['fabric_us']:g} µs), {got['bus_words']:,} bus words, {verdict}."
    )
    if simulate:
        print("The times below are this computer's, spent simulating. They say nothing of a board.")
    print(f"\n{'µs':<20}{'with the overlay':>18}{'Python alone':>14}")
    for label, name in (("one operation", "operation_us"), ("modexp, e = 65537", "public_us")):
        if name in got:
            alone = f"{got[f'arm_{name}']:,.1f}" if f"arm_{name}" in got else ""
            print(f"{label:<20}{got[name]:>18,.1f}{alone:>14}")
    print(f"{'one bus word':<20}{got['bus_ns'] / 1000:>18,.3f}\n")


def main(args: argparse.Namespace) -> int:
    rows = selftest(args.overlay, args.simulate)
    for row in rows:
        _show(row, args.simulate)
    out = args.out or args.overlay / ("simulated.csv" if args.simulate else "selftest.csv")
    with out.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({name: None for row in rows for name in row}))
        writer.writeheader()
        writer.writerows(rows)
    print(f"Wrote {out}, for `montsweep import`.")
    return 0
