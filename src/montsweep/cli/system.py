"""`montsweep system`."""

import argparse
from pathlib import Path

from montsweep.analysis import load
from montsweep.analysis._tables import as_csv
from montsweep.errors import InputError
from montsweep.model.transfers import BUS_NS
from montsweep.overlay._rsa_gain import ARM_PRODUCT_US, WORKLOAD, system_view

_SHOWN = {
    "latency_us": "{:,.2f}",
    "bus_words": "{:,.0f}",
    "system_us": "{:,.1f}",
    "arm_us": "{:,.1f}",
    "rsa_private_ms": "{:,.2f}",
    "keygen_gain": "{:.3g}×",
    "decrypt_gain": "{:.3g}×",
}


def _bus_ns(text: str) -> float:
    try:
        return BUS_NS.get(text.lower()) or float(text.lower().removesuffix("ns"))
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not c, python, or a number of nanoseconds") from None


def add_bus_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--bus", type=_bus_ns, default="c", help="a word's time: c (165 ns), python (30 µs), or your ns"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", nargs="+", type=Path, help="results folders")
    add_bus_argument(parser)
    parser.add_argument("--arm-us", type=float, default=ARM_PRODUCT_US, help="the ARM's 1024-bit product; default: 25")
    parser.add_argument("--loop-share", type=float, help="mbedTLS's share in its inner loop, such as the thesis's 0.95")
    parser.add_argument("--all", action="store_true", help="show every point, and not each kernel's fastest")
    parser.add_argument("--out", type=Path, metavar="CSV", help="also write every point, with all columns")


def main(args: argparse.Namespace) -> int:
    view = system_view(load(*args.results), args.bus, arm_product_us=args.arm_us, loop_share=args.loop_share)
    view = view.dropna(subset=["system_us"]).sort_values("system_us", kind="stable")
    if view.empty:
        raise InputError("no point here has both a latency and a count of bus words")
    view["fits"] = view.get("fits")
    kinds = [column for column in ("kernel", "operand_bits") if column in view]
    fitting_first = view.sort_values("fits", ascending=False, kind="stable")
    shown = view if args.all else view[view.index.isin(fitting_first.drop_duplicates(kinds).index)]
    table = shown[list(_SHOWN)].apply(lambda cells: cells.map(_SHOWN[str(cells.name)].format).where(cells.notna(), ""))
    notes = {"loses to the ARM alone": shown["loses_to_arm"].fillna(False), "does not fit": shown["fits"].eq(False)}
    table[""] = [", ".join(note for note, holds in notes.items() if holds.fillna(False)[at]) for at in shown.index]
    print(table.set_axis(list(shown["point"])).to_string())

    if compared := view["loses_to_arm"].count():
        print(f"\n{view['loses_to_arm'].sum()} of {compared} points lose to the ARM alone once the bus is counted.")
    share = f"{args.loop_share:.0%} (given)" if args.loop_share else f"{WORKLOAD['keygen']['loop_share']:.0%}"
    print(f"Estimates, from {args.bus:g} ns a bus word and {args.arm_us:g} µs a 1024-bit product on the ARM.")
    print(f"Gains are for RSA-2048, with {share} of key generation in the inner loop.\nProfile: {WORKLOAD['source']}.")
    if args.out:
        args.out.write_text(as_csv(view), encoding="utf-8")
    return 0
