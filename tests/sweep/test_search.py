import pytest

import montsweep
from montsweep.store import read_metadata, read_rows
from montsweep.sweep.goal import Goal
from montsweep.sweep.search import Search
from montsweep.sweep.space import load_sweep
from tests.sweep.conftest import FAKE


def test_a_search_is_seeded_and_resumes_in_a_space_too_large_to_expand(lab):
    values = list(range(1, 1001))
    lab.sweep(f"size = {values}\nlanes = {values}\nports = [2, 3]\n[[exclude]]\nsize = {{ min = 900 }}")
    assert lab.run("--budget", 18, "--out", "resumed") == 0
    assert len(lab.calls()) == 18
    lab.run("--budget", 30, "--out", "resumed")
    assert len(lab.calls()) == 12
    lab.run("--budget", 30, "--out", "unbroken", "-j", 2)
    rows = read_rows(lab.folder / "resumed")
    assert rows == read_rows(lab.folder / "unbroken")
    assert len(rows) == 30 and all(row["status"] == "ok" and int(row["size"]) < 900 for row in rows)
    lab.run("--budget", 4, "--seed", 1, "--out", "reseeded")
    assert read_rows(lab.folder / "reseeded") != rows[:4]


def test_a_search_finds_more_of_the_front_than_chance(lab):
    """Of 10,000 points, only the 100 with size 1 are on the front. Chance would pick fewer than one of them."""
    sweep = load_sweep({"kernel": "./toy", "size": range(1, 101), "lanes": range(1, 101)})
    picked = []

    def evaluate(points):
        knobs = [(point.knobs["size"], point.knobs["lanes"]) for point in points]
        picked.extend(knobs)
        return [{"latency_us": size / lanes, "lut": size + 10 * lanes} for size, lanes in knobs]

    assert Search(sweep, seed=0).run(60, evaluate) == len(set(picked)) == 60
    assert sum(size == 1 for size, _ in picked) >= 10


def test_a_budget_beyond_the_space_runs_all_of_it(lab):
    lab.sweep('size = [1, 2, 3]\nports = [2, 3]\nfault = ["none", "wrong"]')
    assert lab.run("--budget", 50) == 1
    assert len(set(lab.calls())) == 6


def searched(goal, figures, budget=40):
    """The (size, lanes) of the points that come after the 16 random ones, in a space of 10,000."""
    sweep, picked = load_sweep({"kernel": "./toy", "size": range(1, 101), "lanes": range(1, 101)}), []

    def evaluate(points):
        picked.extend(knobs := [(point.knobs["size"], point.knobs["lanes"]) for point in points])
        return [figures(*each) for each in knobs]

    Search(sweep, 0, goal).run(budget, evaluate)
    return picked[16:]


def test_a_search_follows_derived_objectives(lab):
    """LUTs alone would have it choose many lanes, and DSPs make few the better."""

    def figures(size, lanes):
        return {"latency_us": size, "lut": 300 - lanes, "dsp": lanes, "bram": 0}

    assert (1, 1) in searched(Goal(["throughput", "area"]), figures)
    assert (1, 100) in searched(Goal(), figures)
    assert (100, 1) in searched(Goal(["latency_us", "lut", "dsp"], ["latency_us", "lut"]), figures)


def test_a_search_finds_its_way_into_a_narrow_limit(lab):
    """Three points in a hundred keep to it, and the objective pulls the other way."""
    goal = Goal(["latency_us"], limits={"max_dsp": 3})
    picked = searched(goal, lambda size, lanes: {"latency_us": size / lanes, "lut": 1, "dsp": lanes})
    assert (1, 3) in picked


def test_a_search_takes_its_goal_from_the_shell_and_from_python(lab, capsys):
    lab.sweep("size = [1, 2, 3]\nlanes = [1, 2, 4]")
    assert lab.run("--budget", 9, "--objectives", "Throughput, area", "--max", "dsp=2", "--out", "a") == 0
    front = capsys.readouterr().out.partition("Pareto front")[2]
    assert [line.split()[0] for line in front.splitlines()[2:4]] == ["toy-l2", "toy"]
    assert "toy-l4" not in front
    montsweep.run("s.toml", "b", backend=FAKE, budget=1, objectives="area", limits={"max_dsp": 2}, report=False)
    assert read_metadata(lab.folder / "b").sweep.items() >= {"objectives": ["area"], "limits": {"max_dsp": 2}}.items()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--max-lut 800", "add --budget"),
        ("--budget 5 --objectives latency,lut", "did you mean 'latency_us'"),
        ("--budget 5 --maximise dsp", "only those can be maximised"),
        ("--budget 5 --objectives power_w", "no point so far has a number in power_w"),
    ],
)
def test_a_goal_that_cannot_be_followed_is_refused(lab, capsys, options, cause):
    lab.sweep("size = [1, 2, 3]\nlanes = [1, 2, 4]")
    assert lab.run(*options.split()) == 2
    assert cause in capsys.readouterr().err
