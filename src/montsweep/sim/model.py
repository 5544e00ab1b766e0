"""Builds Verilog, and C++ around it, into a shared library: Yosys reads it, and zig's clang compiles its translation.

library = build_model({"top.v": text}, "top", 'EXPORT int size() { return sizeof(Top); }')
"""

import ctypes
from collections.abc import Sequence
from pathlib import Path

import msgspec

from montsweep.cxx import clang
from montsweep.fabric.yosys import run_yosys, tool_versions, write_sources
from montsweep.model.design import Design
from montsweep.sim.translate import Module, translate
from montsweep.support.cache import code_hash, stage

_HEADER = Path(__file__).with_name("model.h")

_FLATTEN = """\
{read}
hierarchy -check -top {top}
proc
delete t:$print t:$check
setattr -mod -unset keep_hierarchy
flatten -noscopeinfo
"""
_NAMED = "w:* w:*$* %d"
_WRITE = "async2sync\ndffunmap\nmemory_collect\nopt_clean -purge\nsetattr -unset src\njson -o model.json\n"
_FLAGS = ("-O1", "-fPIC", "-fvisibility=hidden", "-fno-strict-aliasing", "-fbracket-depth=16384")


class _File(msgspec.Struct):
    modules: dict[str, Module]


def _recipe() -> object:
    parts = (f"sim.{name}" for name in ("model", "translate", "cells", "order", "words"))
    return code_hash(*parts), _HEADER.read_text(encoding="utf-8"), tool_versions()


def inner_signals(verilog: dict[str, str], top: str) -> list[str]:
    """The wires and registers that have names, ports included."""

    def build(folder: Path) -> None:
        script = _FLATTEN.format(read=write_sources(verilog, folder), top=top)
        run_yosys(f"{script}select -write names.txt {_NAMED}\n", folder, "names")

    listing = (stage("model", (verilog, top, _recipe()), build) / "names.txt").read_text(encoding="utf-8")
    return sorted(line.partition("/")[2] for line in listing.splitlines())


def build_model(verilog: dict[str, str], top: str, harness_cpp: str, expose: bool = False) -> ctypes.CDLL:
    """The library of `harness_cpp`, which sees the module `top` as the class `Top`, and all that model.h declares.

    Libraries with the same contents are loaded once, so a harness keeps its state in objects and not in globals.
    `expose` makes a port of each of the `inner_signals`.
    """
    return ctypes.CDLL(str(model_folder(verilog, top, harness_cpp, [f"{_NAMED} i:* %d"] * expose) / "model.so"))


def model_folder(
    verilog: dict[str, str], top: str, harness_cpp: str, exposed: Sequence[str] = (), keeps_object: bool = False
) -> Path:
    """It holds that library as model.so; and with `keeps_object`, as model.o for a program to link in.

    The inner signals that `exposed` selects, in Yosys's words, become ports.
    """

    def build(folder: Path) -> None:
        script = _FLATTEN.format(read=write_sources(verilog, folder), top=top)
        run_yosys(script + "".join(f"expose {each}\n" for each in exposed) + _WRITE, folder, "model")
        module = msgspec.json.decode((folder / "model.json").read_bytes(), type=_File).modules[top]
        (folder / "model.cc").write_text(translate(module) + harness_cpp, encoding="utf-8")
        flags = *clang.flags(Design("", {}, ())), *_FLAGS, "-include", str(_HEADER)
        clang.run(["clang", *flags, "-c", "model.cc", "-o", "model.o"], folder)
        clang.run(["ld.lld", "-shared", "-s", "model.o", "-o", "model.so"], folder)
        for name in ("model.json", "model.cc", *["model.o"] * (not keeps_object), *verilog):
            (folder / name).unlink()

    return stage("model", (verilog, top, harness_cpp, exposed, keeps_object, _recipe()), build)
