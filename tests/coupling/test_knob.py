"""The knob `coupling` in sweep files and tables. Nothing here simulates."""

import pandas as pd
import pytest

from montsweep import coupling
from montsweep.analysis import best, pareto, print_front
from montsweep.backends import Figures, Options
from montsweep.errors import InputError, SetupError
from montsweep.kernel import load_kernel
from montsweep.model.columns import SYSTEM
from montsweep.store.find import row_point
from montsweep.store.metadata import fingerprint
from montsweep.store.rows import from_csv, point_row, to_csv
from montsweep.sweep.plan import Plan
from montsweep.sweep.space import load_sweep


def folder(tmp_path, toml, **files):
    for name, text in {"kernel.toml": f'top = "f"\n{toml}', "f.cpp": "int f(int x) { return x; }", **files}.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_any_kernel_takes_it_and_keeps_its_points_without_it():
    spaces = [{"kernel": "fios"}, {"kernel": "fios", "Coupling": ["Loose", "tight", "none"], "clock_ns": 20}]
    sweep = load_sweep({"space": spaces, "exclude": {"coupling": "none"}})
    points = sweep.points()
    assert [each.id for each in points] == ["fios", "fios-loose-20ns", "fios-tight-20ns"]
    assert [each.coupling for each in points] == [None, "loose", "tight"] and points[2].alone.id == "fios-20ns"
    assert all(each in sweep for each in points) and points[2].alone not in sweep
    for point in points:
        (row,) = from_csv(to_csv([point_row(point, "builtin", "", Figures())]))
        assert row_point(row, sweep.kernels["fios"]) == point
    with pytest.raises(InputError, match="did you mean 'tight'"):
        load_sweep({"kernel": "fios", "coupling": "tihgt"})


def test_a_knob_of_the_users_keeps_its_name(tmp_path):
    point = load_kernel(folder(tmp_path, "[knobs]\ncoupling = 2\ncycles_moving = 1")).point(coupling=3)
    assert point.coupling is None and point.macros["KNOB_COUPLING"] == 3
    assert load_sweep({"kernel": tmp_path, "coupling": 3}).points() == [point]
    text = to_csv([point_row(point, "builtin", "", Figures())])
    assert from_csv(text)[0]["cycles_moving"] == "1" and "accelerator_lut" not in text


def test_new_firmware_makes_only_the_rows_with_a_processor_stale(tmp_path):
    def fingerprints(text):
        kernel = load_kernel(folder(tmp_path, 'firmware = "main.c"', **{"main.c": text}))
        assert kernel.sources == ("f.cpp",)
        return [fingerprint(x, "builtin", Options(), {}) for x in (kernel.point(), kernel.point(coupling="tight"))]

    before, after = fingerprints("// one"), fingerprints("// two")
    assert before[0] == after[0] and before[1] != after[1]


def test_what_cannot_go_with_it_is_refused_before_the_run(monkeypatch):
    sweep = load_sweep({"kernel": "fios", "coupling": "tight"})
    with pytest.raises(InputError, match="--implement"):
        Plan(sweep, options=Options(implement=True))
    monkeypatch.setattr(coupling, "_PACKAGES", ["no_such_core"])
    with pytest.raises(SetupError, match=r"montsweep\[riscv\]"):
        Plan(sweep)


def test_a_system_never_competes_with_a_kernel_alone(capsys):
    df = pd.DataFrame(
        {"point": ["a", "b"], "latency_us": [1, 2], "lut": [1, 2], "cycles_source": ["simulation", SYSTEM]}
    )
    for choose in (best, pareto):
        with pytest.raises(InputError, match="whole systems"):
            choose(df)
    print_front(df.assign(status="ok"))
    assert capsys.readouterr().out.count("Pareto front") == 2
