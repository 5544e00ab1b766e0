import pandas as pd
import pytest

from montsweep.analysis import with_metrics
from montsweep.cli import main
from montsweep.errors import InputError
from montsweep.overlay import _rsa_gain as system
from montsweep.overlay import system_view

POINTS = pd.DataFrame(
    [
        ("row", "montmul", 1024, 10.0, 1000),
        ("wide", "montmul", 1024, 1.0, 100),
        ("power", "modexp", 1024, 1000.0, 200),
        ("small", "modmul", 256, 1.0, 0),
        ("fir", "call", None, 2.0, 10),
        ("failed", "montmul", 1024, None, None),
    ],
    columns=["point", "operation", "operand_bits", "latency_us", "bus_words"],
)


@pytest.fixture
def round_workload(monkeypatch):
    for job, products, powers in (("keygen", 100_000, 100), ("decrypt", 2000, 2)):
        work = {"products": products, "exponentiations": powers, "loop_share": 0.8, "exponentiation_share": 0.96}
        monkeypatch.setitem(system.WORKLOAD, job, work)


def test_figures_worked_by_hand(round_workload):
    view = system_view(POINTS, bus_ns=100).set_index("point")
    assert list(view["system_us"][:5]) == [110, 11, 1020, 1, 3]
    assert list(view["arm_us"][:4]) == [25, 25, 25_000, 25 / 16]
    assert list(view["loses_to_arm"][:4]) == [True, False, False, False]
    assert list(view["rsa_private_ms"][:3]) == [220, 22, 2.04]
    # Alone, the ARM decrypts in 2000 × 25 µs / 0.8 = 62.5 ms, and makes a key in 3125 ms.
    assert list(view["decrypt_gain"][:3]) == pytest.approx([62.5 / 232.5, 62.5 / 34.5, 62.5 / 4.54])
    assert view["keygen_gain"]["power"] == pytest.approx(3125 / (125 + 102))
    assert view[["rsa_private_ms", "keygen_gain"]][3:].isna().all(axis=None)
    assert view["loses_to_arm"][4:].isna().all()


def test_a_point_with_a_processor_has_its_bus_counted_once():
    points = POINTS[:2].assign(cycles_source=["system-simulation", "simulation"])
    assert list(system_view(points, bus_ns=100)["system_us"]) == [10, 11]
    assert list(with_metrics(points, bus_ns=100)["system_us"]) == [10, 11]


def test_a_whole_private_operation_is_one_call_and_makes_no_keys(round_workload):
    points = pd.DataFrame(
        {"operation": "rsa_private", "operand_bits": [2048, 1024], "latency_us": 490, "bus_words": 100}
    )
    whole, short = system_view(points, bus_ns=100).itertuples()
    assert (whole.rsa_private_ms, whole.arm_us, short.arm_us) == (0.5, 50_000, 50_000 / 8)
    assert whole.decrypt_gain == pytest.approx(62.5 / (2.5 + 0.5))
    assert pd.isna([whole.keygen_gain, short.rsa_private_ms]).all()


def test_a_free_product_gains_what_amdahl_allows():
    free = POINTS[:1].assign(latency_us=0)
    assert system_view(free, 0, loop_share=0.95)["keygen_gain"][0] == pytest.approx(20)


@pytest.mark.parametrize("arguments", [{"bus_ns": -1}, {"bus_ns": float("nan")}, {"loop_share": 95}])
def test_bad_figures(arguments):
    with pytest.raises(InputError):
        system_view(POINTS, **arguments)


@pytest.mark.parametrize(("bus", "losers"), [("c", 1), ("Python", 2), ("10 ns", 0)])
def test_the_command_says_which_designs_lose(tmp_path, capsys, bus, losers):
    POINTS.assign(kernel=POINTS["point"], status="ok").to_csv(tmp_path / "points.csv", index=False)
    assert main(["system", str(tmp_path), "--bus", bus]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines if "loses to the ARM" in line] == ["wide", "row"][2 - losers :]
    assert f"{losers} of 4 points lose to the ARM alone once the bus is counted." in lines
