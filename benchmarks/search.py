"""How much of a true front `--budget` finds, beside Optuna's samplers and random sampling.

    python benchmarks/search.py [SEEDS [METHOD ...]]
    python benchmarks/search.py measure               brings benchmarks/spaces up to date, in up to an hour

Each method is replayed on committed tables: `thesis`, and every point that `--explore` derives from three designs. So
no tool runs. Optuna's samplers need `optuna`, and its GP `torch` and `scipy` too.
"""

import importlib.util
import random
import statistics
import sys
import time
import warnings
from pathlib import Path

import moocore
import numpy as np

import montsweep
from montsweep.store import read_rows
from montsweep.sweep.explore import explored
from montsweep.sweep.search import Search, _axes
from montsweep.sweep.space import load_sweep

ROOT = Path(__file__).resolve().parents[1]
SPACES = ROOT / "benchmarks/spaces"
EXPLORED = {"examples/histogram": (20, 48), "examples/matmul": (12, 20), "kernels/sha256": (12, 20)}
"""Each design, and the budgets to try. 20 is the default of --explore."""
TARGET = 0.98
RANDOM_POINTS = 16
FREE_TRIES = 10
"""For each point of the budget, a sampler may propose this many that are infeasible or taken, at no cost."""


def spaces():
    """Each space's name, its sweep, its feasible rows by id, and the budgets to try."""
    yield "thesis", load_sweep("thesis"), feasible(ROOT / "results/thesis"), (30, 105)
    for design, budgets in EXPLORED.items():
        folder = SPACES / Path(design).name
        yield f"{design} --explore", load_sweep(folder / "sweep.toml"), feasible(folder), budgets


def measure():
    for design in EXPLORED:
        folder = SPACES / Path(design).name
        explored(load_sweep(ROOT / design), folder, needs_our_compiler=True)
        montsweep.run(folder / "sweep.toml", folder, report=False)


def feasible(folder):
    return {row["point"]: row for row in read_rows(folder) if row["status"] != "infeasible"}


def costs(rows):
    return np.log([(row["latency_us"], row["lut"]) for row in rows if row.get("fits")])


def ours(sweep, rows, budget, seed):
    picked = []

    def evaluate(points):
        picked.extend(batch := [rows[point.id] for point in points])
        return batch

    Search(sweep, seed).run(budget, evaluate)
    return picked


def first_points(sweep, rows, seed):
    """Every method starts as ours does: from the sweep's own starts, or from 16 random points."""
    starts = {point.id for point in sweep.starts} & rows.keys()
    return {row["point"]: row for row in ours(sweep, rows, len(starts) or RANDOM_POINTS, seed)}


def filled(picked, rows, budget, seed):
    return [
        *picked.values(),
        *random.Random(seed).sample([rows[n] for n in rows if n not in picked], budget - len(picked)),
    ]


def at_random(sweep, rows, budget, seed):
    return filled(first_points(sweep, rows, seed), rows, budget, seed)


def with_optuna(make_sampler):
    def method(sweep, rows, budget, seed):
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        places, points = Search(sweep, seed), {point.id: point for point in sweep.points()}
        axes = {"grid": [str(place) for place in range(len(sweep.grids))]} | {
            n: v for grid in sweep.grids for n, v in _axes(grid).items()
        }
        space = {name: distribution(optuna.distributions, values) for name, values in axes.items()}
        picked, worst = first_points(sweep, rows, seed), costs(rows.values()).max(axis=0) + 1
        study = optuna.create_study(
            directions=["minimize"] * 2, sampler=make_sampler(optuna.samplers, seed, len(picked))
        )
        for name in picked:
            study.enqueue_trial(places._params(points[name]))
        for _ in range(budget * (1 + FREE_TRIES)):
            if len(picked) == budget:
                break
            trial = study.ask(space)
            row = rows.get(places._point(trial.params).id, {})
            study.tell(trial, list(costs([row])[0] if row.get("fits") else worst))
            picked |= {row["point"]: row} if row else {}
        return filled(picked, rows, budget, seed)

    return method


def distribution(kinds, values):
    """Over the values' places: in order, if they are numbers."""
    if sum(isinstance(value, int | float) for value in values) > 2:
        return kinds.IntDistribution(0, len(values) - 1)
    return kinds.CategoricalDistribution(range(len(values)))


METHODS = {
    "ours": (ours, []),
    "random": (at_random, []),
    "tpe": (
        with_optuna(lambda all_, seed, n: all_.TPESampler(seed=seed, n_startup_trials=n, multivariate=True)),
        ["optuna"],
    ),
    "nsga2": (with_optuna(lambda all_, seed, n: all_.NSGAIISampler(seed=seed, population_size=n)), ["optuna"]),
    "gp": (
        with_optuna(lambda all_, seed, n: all_.GPSampler(seed=seed, n_startup_trials=n, deterministic_objective=True)),
        ["optuna", "torch", "scipy"],
    ),
}


def main(seeds=20, *names):
    warnings.simplefilter("ignore")  # Optuna calls some of these options experimental.
    print(
        f"Share of the true front's hypervolume, on log axes from 10 % beyond its ends: mean (least) of {seeds} seeds"
    )
    for title, sweep, rows, budgets in spaces():
        every = costs(rows.values())
        volume = moocore.Hypervolume(every[moocore.is_nondominated(every)].max(axis=0) + np.log(1.1))
        print(f"{title}: {len(rows):,} feasible points; budgets of {' and '.join(map(str, budgets))}")
        for name in names or METHODS:
            method, needs = METHODS[name]
            if missing := [each for each in needs if not importlib.util.find_spec(each)]:
                print(f"  {name:<8}skipped: pip install {' '.join(missing)}")
                continue
            started = time.perf_counter()
            runs = [method(sweep, rows, budgets[-1], seed) for seed in range(int(seeds))]
            seconds = (time.perf_counter() - started) / len(runs)
            shares = [[volume(costs(run[:budget])) / volume(every) for run in runs] for budget in budgets]
            cells = "   ".join(f"{statistics.mean(each):6.1%} ({min(each):6.1%})" for each in shares)
            verdict = f"   target {TARGET:.0%} {'met' if statistics.mean(shares[-1]) >= TARGET else 'MISSED'}"
            print(f"  {name:<8}{cells}{seconds:8.1f} s a search{verdict * (name == 'ours')}", flush=True)


if __name__ == "__main__":
    measure() if sys.argv[1:] == ["measure"] else main(*sys.argv[1:])
