"""Plain functions in C and in Python: batches, turns, time limits, and the builds for the board."""

import json
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from montsweep.board import BoardError, load
from montsweep.cli import main
from montsweep.errors import InputError
from montsweep.kernel import load_kernel
from montsweep.overlay import _folder, write_overlay
from montsweep.overlay._programs import for_linux, zig_cc
from montsweep.support.bundled import package_folder
from tests.board.designs import ZOO, zoo_hardware
from tests.driver.programs import HERE, STRICT, output, program
from tests.ports.designs import STREAMS, hardware

ARM = b"\x28\0"


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    return write_overlay(load_kernel(ZOO).point(), zoo_hardware(), tmp_path_factory.mktemp("zoo") / "overlay")


def addition(x, addend, **more):
    return {"cells": [0, x, 0, 0, addend, 0], "big": 0, "spin": 5, **more}


@pytest.mark.parametrize("task", ["kinds", "batch", "hang", "threads"])
def test_a_plain_function_in_c(zoo, task):
    assert output(program(zoo, "zoo_calls.c"), task) == ""


def test_streams_in_c(tmp_path, monkeypatch):
    monkeypatch.setattr(_folder, "_host_files", lambda point: {})  # They need a slow native build.
    folder = write_overlay(load_kernel(ZOO).point(), hardware(STREAMS), tmp_path / "overlay")
    assert output(program(folder, "stream_calls.c")).split() == ["0", "3", "2", "17", "27"]


def test_a_batch_in_python_is_the_same_calls(zoo):
    jobs, apart, together = [addition(x, 7) for x in range(70)], load(zoo, True), load(zoo, True, timeout_s=0.2)
    assert together.batch(jobs) == [apart.run(**job) for job in jobs]
    assert (together.calls, together.cycles) == (apart.calls, apart.cycles) and together.batch([]) == []
    with pytest.raises(InputError, match="cells"):
        together.batch([addition(1, 1), addition(256, 1)])
    assert together.calls == 70
    with pytest.raises(BoardError, match="did not finish"):
        together.batch([addition(1, 1), addition(1, 1, big=0xDEAD), addition(1, 1)])
    assert together.batch(jobs[3:5])[1]["cells"][1] == 11


def test_threads_and_processes_take_turns(zoo, shared):
    acc, command = load(zoo, True), [program(zoo, "zoo_calls.c"), "threads"]
    others = [subprocess.Popen(command) for _ in range(2)]

    def keep_adding(addend):
        rounds = 0
        while rounds < 50 or any(other.poll() is None for other in others):
            assert acc.run(**addition(rounds % 100, addend))["cells"][1] == rounds % 100 + addend
            rounds += 1

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(keep_adding, (30, 40)))
    assert [other.wait() for other in others] == [0, 0]


def test_what_a_dead_process_left_is_wiped(zoo, shared):
    acc = load(zoo, True)
    acc.write("cells", [1, 2])
    output(program(zoo, "zoo_calls.c"), "die")
    assert acc.read("cells") == [0] * 6


def test_another_file_is_not_taken_for_a_board(zoo, shared):
    shared.write_text("my notes, which must stay")
    assert "MONTSWEEP_BOARD must name" in output(program(zoo, "zoo_calls.c"), "kinds")
    with pytest.raises(InputError, match="MONTSWEEP_BOARD must name"):
        load(zoo, True)
    assert shared.read_text() == "my notes, which must stay"


def test_the_manifests_offsets_are_where_the_fabric_has_them(zoo):
    acc, manifest = load(zoo, True), json.loads((zoo / "manifest.json").read_text())
    words, offsets = acc._fabric.words, manifest["offsets"]
    wide, registers = offsets["arguments"]["wide"], offsets["registers"]
    assert words[registers["identity"] // 4] == manifest["identity"]
    words[(wide["offset"] + wide["stride"]) // 4] = 77
    words[registers["command"] // 4] = 1
    while words[registers["status"] // 4] >> 31:
        pass
    assert acc.read("wide") == [0, 77, 77] and words[registers["cycles"] // 4] == 3


def test_the_linux_driver_maps_the_fabric_and_knows_another_design(zoo, tmp_path):
    memory, manifest = tmp_path / "mem", json.loads((zoo / "manifest.json").read_text())
    files = [f'-DMONTSWEEP_MEMORY_FILE="{memory}"', f'-DMONTSWEEP_LOCK_FILE="{tmp_path / "lock"}"']
    sources = [f"-I{zoo / 'driver'}", *(zoo / "driver").glob("*.c"), HERE / "zoo_calls.c"]
    zig_cc(for_linux(simulate=True), [*sources, *STRICT, *files, "-UMONTSWEEP_SIMULATED", "-o", tmp_path / "look"])
    assert "run as root" in output(tmp_path / "look", "look")
    for identity, verdict in ((manifest["identity"] ^ 1, "does not hold"), (manifest["identity"], "in time")):
        with memory.open("wb") as file:
            file.seek(manifest["offsets"]["base_address"])
            file.write(struct.pack("<5I", 0x4D535750, identity, 0, 0, 1 << 31).ljust(manifest["offsets"]["bytes"]))
        assert verdict in output(tmp_path / "look", "look")


def test_the_driver_builds_for_the_board_with_linux_and_with_no_library(overlays, tmp_path):
    folder = overlays("binary_ladder")
    assert main(["cc", str(folder), str(HERE / "jobs.c"), "-o", str(tmp_path / "jobs")]) != 0  # It needs the simulator.
    (tmp_path / "main.c").write_text(
        '#include "montsweep.h"\nstatic montsweep_device device;\nstatic montsweep_multiple job;\n'
        "int main(void) { montsweep_open(&device, &montsweep_overlay); montsweep_begin(&device);\n"
        "montsweep_scalar_mul(&device, &job, 1); return montsweep_end(&device, 0); }\n"
    )
    assert main(["cc", str(folder), str(tmp_path / "main.c")]) == 0
    bare = [package_folder("ziglang") / "zig", "cc", "-target", "arm-freestanding-eabihf", "-mcpu=cortex_a9", *STRICT]
    bare += ["-O2", "-Wl,-e,main", f"-I{folder / 'driver'}", *(folder / "driver").glob("*.c"), tmp_path / "main.c"]
    output(*bare, "-o", tmp_path / "bare")
    assert [(tmp_path / name).read_bytes()[18:20] for name in ("main", "bare")] == [ARM, ARM]
