"""Takes public Vitis projects, unedited, through the builtin backend, and prints each one's verdict and its cause.

python benchmarks/projects.py CLONES                  every project in the repositories cloned under CLONES
python benchmarks/projects.py CLONES --list FILE      those of a tab-separated list: repository, folder, script, top
python benchmarks/projects.py CLONES --until compile  a quick survey; `check` is the default, and `synthesis` is all

Verdicts are kept in --out as they come, and a second run does only what is missing there, or what --again names.
"""

import argparse
import collections
import contextlib
import csv
import json
import multiprocessing
import re
import shutil
import tempfile
import time
import traceback
from pathlib import Path

import psutil

from montsweep.backends.builtin import Builtin
from montsweep.errors import MontsweepError, WrongResult
from montsweep.fabric.synthesise import synthesise
from montsweep.kernel import load_kernel
from montsweep.kernel.bench import HAS_MAIN
from montsweep.kernel.project.find import projects_in
from montsweep.kernel.sources import read_source

STAGES = ("compile", "check", "synthesis")
VERDICTS = ("ok", "refused", "wrong", "timeout", "crash")


def designs(clones, listing):
    """The path of each design, and its top function."""
    if not listing:
        return dict.fromkeys(projects_in(clones, "**/*"), "")
    with listing.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {clones / row["repository"].split("/")[-1] / row["folder"] / row["script"]: row["top"] for row in rows}


def with_manifest(folder, top, scratch):
    """A copy of a C program that has no script, with a kernel.toml. Its one source includes any others."""
    copy = shutil.copytree(folder, scratch / folder.name)
    sources = [path.name for path in copy.glob("*.c") if HAS_MAIN.search(read_source(path))]
    (copy / "kernel.toml").write_text(f'top = "{top}"\nlanguage = "c"\nsources = {json.dumps(sources)}\n')
    return copy


def judge(path, top, until, scratch):
    try:
        point = load_kernel(with_manifest(path, top, scratch) if path.is_dir() else path).point()
        backend = Builtin(closes_timing=until == "synthesis")
        hardware = backend.build(point)
        if until == "compile":
            return "ok", ""
        figures = f"{backend.check(point, hardware, scratch).cycles:,} cycles"
        return "ok", figures + (f", {synthesise(hardware).lut:,} LUTs" if until == "synthesis" else "")
    except MontsweepError as error:
        return "wrong" if isinstance(error, WrongResult) else "refused", str(error)
    except Exception:
        return "crash", traceback.format_exc(limit=-3)


def judge_apart(path, top, until, limit_s):
    """In a process of its own, which may crash, and is stopped after so much CPU time."""
    ours, theirs = multiprocessing.Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as scratch:
        child = multiprocessing.Process(target=lambda: theirs.send(judge(path, top, until, Path(scratch))))
        child.start()
        theirs.close()
        process, spent = psutil.Process(child.pid), 0
        while not ours.poll(0.5) and spent < limit_s:
            with contextlib.suppress(psutil.Error):
                spent = sum(sum(each.cpu_times()[:4]) for each in (process, *process.children(recursive=True)))
        try:
            return ours.recv() if ours.poll() else ("timeout", f"no verdict in {limit_s} s of CPU time")
        except EOFError:
            return "crash", "its process died"
        finally:
            with contextlib.suppress(psutil.Error):
                for each in (*process.children(recursive=True), process):
                    each.kill()
            child.join()


def cause(message):
    """The first fault, without its place and its remedy."""
    first = re.sub(r"^(\S+:\d+|The directive at \S+): ", "", message.strip().splitlines()[0])
    return re.split(r" by the builtin backend|; ", first)[0][:100]


def report(rows):
    print("\n| Repository | " + " | ".join(VERDICTS) + " |\n|---|" + "--:|" * len(VERDICTS))
    for repository in (*sorted({name.split("/")[0] for name in rows}), ""):
        counts = collections.Counter(row["verdict"] for name, row in rows.items() if name.startswith(repository))
        print(f"| {repository or 'All'} | " + " | ".join(str(counts[each]) for each in VERDICTS) + " |")
    causes = collections.Counter(
        (row["verdict"], cause(row["text"])) for row in rows.values() if row["verdict"] != "ok"
    )
    print("\n| Designs | Verdict | First cause |\n|--:|---|---|")
    for (verdict, text), count in causes.most_common():
        print(f"| {count} | {verdict} | {text} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path, nargs="?", metavar="CLONES")
    parser.add_argument("--list", type=Path)
    parser.add_argument("--until", choices=STAGES, default="check")
    parser.add_argument("--only", default="", metavar="PATTERN", help="run only the designs whose paths match")
    parser.add_argument("--again", nargs="+", choices=VERDICTS, default=(), help="run those with these verdicts again")
    parser.add_argument("--limit", type=int, default=300, metavar="SECONDS", help="of CPU time for a design")
    parser.add_argument("--out", type=Path, default=Path("projects.jsonl"))
    args = parser.parse_args()
    if not args.clones:
        print("Skipped: it needs a folder of cloned projects. See docs/reference/benchmarks.md.")
        return
    lines = args.out.read_text().splitlines() if args.out.exists() else []
    known = {row["design"]: row for row in map(json.loads, lines) if row["until"] == args.until}
    listed = {str(path.relative_to(args.clones)): (path, top) for path, top in designs(args.clones, args.list).items()}
    for name, (path, top) in listed.items():
        if re.search(args.only, name) and (name not in known or known[name]["verdict"] in args.again):
            start = time.monotonic()
            verdict, text = judge_apart(path, top, args.until, args.limit)
            text = text.replace(f"{args.clones}/", "")
            known[name] = {"design": name, "until": args.until, "verdict": verdict, "text": text}
            with args.out.open("a") as file:
                print(json.dumps(known[name]), file=file)
            print(f"{verdict:8}{time.monotonic() - start:5.0f} s  {name}  {text and cause(text)}", flush=True)
    report({name: known[name] for name in listed if name in known})


if __name__ == "__main__":
    multiprocessing.set_start_method("fork")
    main()
