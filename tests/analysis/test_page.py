"""The report's page, in Chromium and in Firefox."""

import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from montsweep.analysis import best, load, pareto, write_report
from montsweep.analysis._parts import Picture
from montsweep.cli import main
from tests.analysis.tables import save, table

playwright = pytest.importorskip("playwright.sync_api")
ROOT = Path(__file__).parents[2]
MARKUP = "</script><!--<img src=x onerror=\"document.title='run'\">{{ 7 * 7 }}"


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return write_report(save(table(), tmp_path_factory.mktemp("sweep")))


@pytest.fixture(scope="module")
def thesis(tmp_path_factory):
    """The committed sweep, as a clone has it."""
    folder = tmp_path_factory.mktemp("thesis")
    for name in ("points.csv", "sweep.json", "explanations.json"):
        shutil.copy(ROOT / "results/thesis" / name, folder)
    return undrawn(folder)


def undrawn(results, **options):
    """A report with blank pictures, since drawing them is most of its time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("montsweep.analysis._sections.draw", lambda name, _: Picture(name, name, b"", b""))
        patch.setattr("montsweep.analysis._report.cover", lambda _: b"")
        return write_report(results, **options)


def listed(page, rows="tr"):
    return page.locator(f"#points tbody {rows} td:first-child").all_text_contents()


def test_the_page_shows_the_front_and_each_cause(visit, report):
    page = visit(report)
    assert page.locator("#counts").inner_text() == "8 points 6 ok 1 infeasible 1 wrong"
    assert page.locator("img").first.evaluate("image => image.naturalWidth") > 1000
    assert listed(page, "tr.front") == pareto(table()).point.tolist()
    assert page.locator("#table-front tbody td:first-child").all_text_contents() == listed(page, "tr.front")
    assert page.locator("#scatter .mark").count() == 6
    assert page.locator(".cause").first.inner_text().split("\n")[:2] == ["wrong", "a = 1, b = 2; gave 3"]


def test_filters_change_the_plot_the_table_and_the_front(visit, report):
    page = visit(report)
    page.get_by_label("alpha").uncheck()
    assert listed(page, "tr.front") == ["huge", "late", "beaten"]
    page.get_by_label("At most, LUTs").fill("1300")
    assert listed(page) == ["late", "beaten"]
    page.get_by_label("Meets its clock and fits").check()
    assert page.locator("#scatter .mark").count() == 1
    page.get_by_label("Name contains").fill("nothing")
    assert page.locator("#scatter").text_content() == "No point passes these filters."
    page.get_by_role("button", name="Reset").click()
    playwright.expect(page.locator("#scatter .mark")).to_have_count(6)
    page.locator("#y").select_option("dsp")
    page.get_by_label("Front only").check()
    assert listed(page) == ["small"]


def test_columns_sort_as_numbers(visit, report):
    page = visit(report)
    heading = page.locator("#points").get_by_role("button", name="LUTs")
    heading.click()
    assert listed(page) == ["small", "piped", "twin", "beaten", "late", "huge"]
    heading.click()
    assert listed(page)[:3] == ["huge", "late", "beaten"]


def test_a_point_shows_its_figures_and_leads_to_its_explanation(visit, report):
    page = visit(report)
    fastest = page.locator("#scatter .front").last
    fastest.hover(force=True)
    assert {"huge", "LUTs: 60000", "Ports: unconstrained"} <= set(page.locator("#tip").inner_text().split("\n"))
    fastest.click(force=True)
    assert "montsweep explain huge" in page.locator("#commands").inner_text()
    assert "have no sweep.json" in page.locator("#about-commands").inner_text()


def test_text_stays_text(visit, tmp_path):
    df = table(kernel=MARKUP, message=MARKUP, backend=MARKUP, operation=["<b>"] * 4 + ["<i>"] * 4)
    df = df.replace({"small": MARKUP}).drop(columns=["ports", "pipeline"]).assign(**{"<u>": [MARKUP, "__proto__"] * 4})
    page = visit(undrawn(save(df, tmp_path / "<s>")))
    assert page.title() == "<s> · montsweep"
    assert page.locator("b, i, u, s, img[onerror]").count() == 0
    assert page.locator(".cause pre").first.text_content() == MARKUP
    assert MARKUP in listed(page)
    page.locator("#group").select_option(label="<i>, 1024 bits")
    assert listed(page) == ["huge", "late"]


def neighbours(page):
    return {row[0]: row[1:] for row in (line.split("\t") for line in cells(page, "#neighbours tbody tr"))}


def cells(page, rows):
    return page.locator(rows).evaluate_all(
        "rows => rows.map(row => [...row.cells].map(c => c.textContent).join('\\t'))"
    )


def test_a_chosen_point_is_marked_and_says_why(visit, thesis):
    page = visit(thesis)
    page.locator("#points").get_by_text("fios-pipe-5ns", exact=True).click()
    assert listed(page, "tr[aria-current]") == ["fios-pipe-5ns"]
    said = page.locator("#account").inner_text()
    for words in ("initiation interval", "loop row has II=2: t", "DSP48E1", "against the reference of montmul"):
        assert words in said
    assert "2,496 cycles (simulated) × 5 ns = 12.48 µs" in said and "32 calls" in said
    assert page.locator("#about-commands").inner_text() == "Run them in this page's folder."
    near = neighbours(page)
    assert near["fios-p4-pipe-5ns"][:2] == ["ports: 3 → 4", "7.36 (−41 %)"]
    assert near["fios-p2-pipe-5ns"][-1].startswith("infeasible: ")
    assert "fios-p4-5ns" not in near

    page.locator("#neighbours").get_by_text("fios-p4-pipe-5ns").click()
    ring = page.locator("#scatter .chosen")
    page.get_by_role("button", name="Reset").click()
    assert (ring.count(), page.locator("#detail").is_visible(), page.locator("#commands").text_content()) == (
        0,
        False,
        "",
    )
    page.locator("#scatter .front").last.click(force=True)
    assert ring.count() == 1
    assert listed(page, "tr[aria-current]") == page.locator("#chosen strong").all_text_contents()


def test_a_point_with_no_figures_is_found_by_its_id(visit, report):
    page = visit(report)
    for point, cause in (("NEVER", "three arrays need three ports"), ("broken", "a = 1, b = 2; gave 3")):
        page.get_by_label("Name contains").fill(point)
        assert listed(page) == [point.lower()]
        assert cause in page.locator("#account").inner_text()
        assert "overlay" not in page.locator("#commands").inner_text()


def test_the_view_survives_going_back_and_can_be_shared(visit, thesis, tmp_path):
    page = visit(thesis)
    everything = page.locator("#selection").inner_text()
    page.get_by_label("At most, LUTs").fill("800")
    page.get_by_label("cios").uncheck()
    page.locator("#y").select_option("system_us")
    page.locator("#points").get_by_role("button", name="FFs").click()
    page.locator("#points tbody tr").nth(3).click()
    page.get_by_role("link", name="Knobs").click()

    def view():
        return listed(page), page.locator("#selection").inner_text(), page.locator("#name").inner_text()

    before, address = view(), page.evaluate("location.hash")
    assert before[1] != everything
    (tmp_path / "other.html").write_text("<!doctype html><meta charset=utf-8><link rel=icon href=data:,>")
    page.goto((tmp_path / "other.html").as_uri())
    page.evaluate("history.back()")
    playwright.expect(page.get_by_label("At most, LUTs")).to_have_value("800")
    assert view() == before
    page.goto((tmp_path / "other.html").as_uri())
    visit(thesis, address)
    assert view() == before


def test_an_address_that_names_nothing_shows_everything(visit, report):
    assert len(listed(visit(report, "#x=gone&group=9&max-lut=&point=none&sort=-"))) == 6


def test_the_top_row_is_the_best(visit, thesis):
    page, df = visit(thesis, "#max-lut=1300&max-dsp=2"), load(thesis.parent)
    for by in ("latency_us", "throughput", "area", "cycles", "dsp"):
        page.locator("#y").select_option(by)
        assert listed(page)[0] == best(df, by, max_lut=1300, max_dsp=2).point


def test_a_filter_leads_to_the_set_that_has_its_points(visit, tmp_path):
    df = table(operand_bits=[160] * 4 + [256] * 4).drop(columns=["ports", "pipeline"])
    page = visit(undrawn(save(df, tmp_path / "sizes")))
    page.get_by_label("160", exact=True).uncheck()
    assert listed(page) == ["huge", "late"]
    page.locator("#group").select_option(label="montmul, 160 bits")
    assert len(listed(page)) == 4


def test_a_keyboard_is_enough(visit, report):
    page = visit(report)
    page.locator("#points th button").last.focus()
    for key in ("Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert page.locator("#commands").inner_text().startswith("montsweep explain late")
    page.get_by_label("alpha").uncheck()
    assert not page.locator("#commands").is_visible()


def test_nothing_is_cut_off_on_a_wide_screen_or_too_small_on_a_phone(visit, thesis):
    page = visit(thesis, "#point=two_row-pinf-pipe-u8-5ns")
    page.add_style_tag(content="body { font-family: 'DejaVu Sans' }")
    overflowing = "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth).length"
    for width in (1920, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate("dispatchEvent(new Event('resize'))")
        assert page.locator("html, .scroll").evaluate_all(overflowing) == 0
    page.set_viewport_size({"width": 390, "height": 700})
    page.evaluate("dispatchEvent(new Event('resize'))")
    assert page.locator("html").evaluate_all(overflowing) == 0
    assert page.locator("#scatter text").first.bounding_box()["height"] >= 12
    for mark in (page.locator("#scatter .front").first, page.locator("#scatter .front").last):
        mark.click(force=True)
        tip = page.locator("#tip").bounding_box()
        assert tip["x"] >= 0 and tip["x"] + tip["width"] <= 390 and tip["y"] >= 0 and tip["y"] + tip["height"] <= 700
        assert "LUTs: " in page.locator("#chosen").inner_text()
    page.locator("#points .scroll").evaluate("box => { box.scrollLeft = 500; }")
    assert page.locator("#points td").first.bounding_box()["x"] >= 0


def test_the_offered_commands_work_in_the_folder_of_the_page(visit, tmp_path, monkeypatch, capsys):
    """On results with a self-test. The point is made infeasible, so that the command has nothing to build."""
    results = shutil.copytree(ROOT / "tests/format_1", tmp_path / "my sweep") / "results"
    rows = pd.read_csv(results / "points.csv", dtype=str)
    rows.loc[0, ["status", "message"]] = "infeasible", "it cannot be"
    rows.to_csv(results / "points.csv", index=False)
    for out in (results, tmp_path / "elsewhere"):
        page = visit(undrawn(results, out=out))
        page.get_by_label("Name contains").fill(rows.point[0])
        monkeypatch.chdir(out)
        assert main(shlex.split(page.locator("#commands").inner_text())[1:]) == 0
        assert "infeasible: it cannot be" in capsys.readouterr().out
    page.get_by_label("Name contains").fill(rows.point[3])
    assert "passed on a simulated board" in page.locator("#account").inner_text()
    assert "Self-test: simulated" in page.locator("#provenance").inner_text()
