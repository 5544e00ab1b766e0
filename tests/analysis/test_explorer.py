import shutil
from pathlib import Path

import pytest

from montsweep.analysis import explore
from montsweep.errors import InputError
from tests.analysis.tables import save, table

pytest.importorskip("ipywidgets")


def test_the_budget_and_the_knobs_choose_the_front(tmp_path):
    explorer = explore(save(table(), tmp_path), max_lut=2000, pipeline="true")
    assert (explorer.point.value, explorer.point.options) == ("late", ("late", "piped", "twin"))
    picture = explorer._repr_mimebundle_()["image/png"]
    explorer.timing_met.value = True
    assert explorer.point.options == ("piped", "twin")
    assert explorer._repr_mimebundle_()["image/png"] != picture
    explorer.limits["max_lut"].value = 100
    assert explorer.explain.disabled
    assert "The nearest is piped, with lut = 150" in explorer.answer.value
    explorer.knobs["pipeline"].label = "any"
    assert explorer.point.value == "small"
    assert not explorer.explain.disabled


def test_a_committed_point_leads_to_its_explanation(tmp_path):
    for name in ("points.csv", "sweep.json"):
        shutil.copy(Path(__file__).parents[2] / "results" / "thesis" / name, tmp_path)
    explorer = explore(tmp_path, kernel="cios", word_bits=8, ports=2, pipeline=True, unroll=1)
    assert (explorer.point.value, explorer.knobs["clock_ns"].label) == ("cios-w8-p2-pipe-5ns", "any")
    explorer.explain.click()
    assert "loop row has II=2" in explorer.answer.value


def test_a_point_that_cannot_be_explained_says_why_as_text(tmp_path):
    explorer = explore(save(table().replace({"huge": "-<b>"}), tmp_path), kernel="beta")
    assert "-&lt;b&gt;" in explorer.answer.value
    explorer.explain.click()
    assert "no sweep.json was found" in explorer.answer.value


@pytest.mark.parametrize(
    ("start", "answer"),
    [({"ports": 5}, "ports can be 2, 3, 4"), ({"max_ff": 1}, "It has max_lut, max_dsp, kernel, ports, pipeline")],
)
def test_a_start_that_is_not_there_is_refused(tmp_path, start, answer):
    with pytest.raises(InputError, match=answer):
        explore(save(table(), tmp_path), **start)


def test_a_typed_limit_is_applied(tmp_path):
    explorer = explore(save(table(), tmp_path))
    explorer.limits["max_lut"].set_state({"value": 200})  # As the browser sends it. No point has just that many.
    assert explorer.point.options == ("piped", "twin", "small")


def test_a_size_leads_to_its_own_points(tmp_path):
    explorer = explore(save(table(operand_bits=[160] * 4 + [256] * 4), tmp_path), operand_bits=256)
    assert explorer.point.options == ("huge", "late")
    explorer.group.value = "montmul, 160 bits"
    assert (explorer.knobs["operand_bits"].label, explorer.point.value) == ("any", "piped")
    explorer.knobs["operand_bits"].label = "256"
    explorer.up.value = "system_us"
    assert explorer.point.options == ("huge", "late")
    assert explorer.axes.get_ylabel() == "Latency with the bus (µs)"
