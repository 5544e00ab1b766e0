import shutil

import pytest

from montsweep.cli import main
from montsweep.errors import InputError
from montsweep.kernel import load_kernel
from montsweep.model.directives import ArrayPartition, Pipeline, Unroll
from montsweep.store import read_rows

TOP = 'top = "f"\n'
KNOB = TOP + "[knobs]\n"
RULE = KNOB + 'n = 1\n[[directive]]\nlocation = "f/loop"\n'


@pytest.fixture
def folder(tmp_path):
    assert main(["new", str(tmp_path / "My Dot")]) == 0
    return tmp_path / "My Dot"


def test_a_new_kernel_is_checked_and_measured_with_the_real_tools(folder, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["run", "My Dot", "--dry-run"]) == 0
    assert "6 points: 0 infeasible" in capsys.readouterr().out
    (folder / "sweep.toml").write_text('[space]\nkernel = "."\npipeline = true\nunroll = 2')
    assert main(["run", "My Dot", "-j", "1"]) == 0
    (row,) = read_rows(tmp_path / "results/My Dot")
    assert (row["point"], row["status"], row["ii"], row["dsp"]) == ("my_dot-pipe-u2", "ok", 1, 2)
    assert 32 < row["cycles"] < 48

    drawn = {path: path.stat().st_mtime_ns for path in tmp_path.glob("results/My Dot/*.*") if path.is_file()}
    assert {path.name for path in drawn} == {
        "points.csv",
        "sweep.json",
        "explanations.json",
        "front.png",
        "report.html",
    }
    assert main(["run", "My Dot"]) == 0
    assert {path: path.stat().st_mtime_ns for path in drawn} == drawn


def test_new_overwrites_nothing(folder, capsys):
    (folder / "my_dot.cpp").write_text("mine")
    assert main(["new", str(folder)]) == 2
    assert "already there" in capsys.readouterr().err
    assert (folder / "my_dot.cpp").read_text() == "mine"


def test_knobs_become_macros_and_directives(folder):
    design = load_kernel(folder).point(length=8, pipeline=True, unroll=2, clock_ns=5).design()
    assert (design.defines, design.clock_ns) == ({"KNOB_LENGTH": 8, "KNOB_SAMPLE_BITS": 16}, 5)
    assert design.directives == (
        Pipeline("top_my_dot/products"),
        Unroll("top_my_dot/products", 2),
        *(ArrayPartition("top_my_dot", name, "cyclic", 2) for name in "ab"),
    )


def test_a_new_knob_changes_no_id(folder):
    manifest = folder / "kernel.toml"
    before = load_kernel(folder).point(unroll=4, clock_ns=7.5).id
    manifest.write_text(manifest.read_text().replace("[knobs]", "[knobs]\nsaturate = false"))
    assert load_kernel(folder).point(unroll=4, clock_ns=7.5).id == before == "my_dot-u4-7.5ns"


def test_a_folder_saved_on_windows_or_moved_is_the_same_kernel(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "elsewhere/my-dot")
    for path in copy.iterdir():
        text = path.read_text().replace('"array_partition"', '"Array-Partition"').replace('"cyclic"', '"CYCLIC"')
        path.write_bytes(text.replace("[knobs]", "[Knobs]  # mine").replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_kernel(copy).digest == load_kernel(folder).digest


def test_every_file_that_has_an_effect_changes_the_digest(folder):
    (folder.parent / "common").mkdir()
    (folder / "tables").mkdir()
    files = [folder / "tables/taps.inc", folder.parent / "common/shared.h", folder / "host.py"]
    for path in files:
        path.write_text("")
    (folder / "all.h").write_text('#include "tables/taps.inc"\n#include <shared.h>')
    manifest = folder / "kernel.toml"
    manifest.write_text("include = '..\\common'\n" + manifest.read_text())
    digests = [load_kernel(folder).digest]
    for path in [*files, folder / "my_dot.cpp"]:
        path.write_text("// edited")
        digests.append(load_kernel(folder).digest)
    manifest.write_text(manifest.read_text().replace('"cyclic"', '"block"'))
    digests.append(load_kernel(folder).digest)
    assert len(set(digests)) == 6

    (folder / "notes.txt").write_text("no effect")
    assert load_kernel(folder).digest == digests[-1]


def test_a_test_bench_is_no_source(folder):
    (folder / "bench.cpp").write_text("int main() { if (top_my_dot(a, b)) { return 1; } }")
    (folder / "helper.c").write_text("int helper() { return 1; }")
    with (folder / "my_dot.cpp").open("a") as source:
        source.write("#ifdef TEST\nint main() {}\n#endif")
    assert load_kernel(folder).sources == ("helper.c", "my_dot.cpp")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "the key `top` is missing"),
        ("top = 3", "top: Expected `str`"),
        ('top = "f; exit"', "not the name of a C function"),
        ("format = 2\nnews = 1", "reads up to 1, not 2"),
        (TOP + "source = []", "did you mean 'sources'?"),
        (TOP + 'sources = "gone.cpp"', "there is no file"),
        (TOP + 'include = "gone"', "include: there is no folder"),
        (TOP + 'operation = "montmull"', "operation: unknown operation 'montmull'; did you mean 'montmul'?"),
        (TOP + 'operation = "montmul"', "needs a host.py"),
        (KNOB + "lut = 1", "knobs.lut: this name belongs to a column"),
        (KNOB + "tool_x = 1", "this name belongs to a column"),
        (KNOB + '"a$b" = 1', "a letter followed by"),
        (KNOB + "n = 1\nN = 2", "given twice"),
        (KNOB + "n = [1, 2]", "the values to sweep go in a sweep file"),
        (KNOB + "n = 1.5", "a whole number, true or false, or a word"),
        (KNOB + "n = 100000000000000000000", "at most 63 bits"),
        (KNOB + 'n = "fast"', "needs its choices"),
        (KNOB + "n = { min = 1 }", "the key `default` is missing"),
        (KNOB + "n = { default = 9, max = 8 }", "knobs.n: default: 9 is out of range"),
        (KNOB + 'n = { default = 1, tag = "../x" }', "a letter followed by"),
        (KNOB + 'n = { default = "a", choices = ["a", "[b]"] }', "a letter followed by"),
        (RULE, "directive 1: the key `kind` is missing"),
        (RULE + 'kind = "pipline"', "did you mean 'pipeline'?"),
        (RULE + 'kind = "pipeline"\nfactor = 2', "unknown pipeline key 'factor'"),
        (RULE + 'kind = "pipeline"\nii = 0', "ii: Expected `int` >= 1"),
        (RULE + 'kind = "unroll"\nfactor = "m"', "factor: unknown knob 'm'"),
        (RULE + 'kind = "unroll"\nwhen = { m = 1 }', "unknown knob 'm'"),
        (RULE + 'kind = "storage"\nvariable = "a"\ntype = "RAM_2P_BRAM"', "did you mean 'ram_2p'?"),
        (RULE + 'kind = "array_partition"', "the key `variable` is missing"),
        (KNOB + "n = 1\n[[infeasible]]\nwhen = { n = 2 }", "infeasible 1: it needs `when` and `reason`"),
        ("top = f", "not valid TOML"),
    ],
)
def test_a_bad_kernel_file_is_refused_with_its_key(folder, text, expected):
    (folder / "kernel.toml").write_text(text)
    with pytest.raises(InputError) as raised:
        load_kernel(folder)
    assert str(raised.value).startswith(str(folder / "kernel.toml")) and expected in str(raised.value)
