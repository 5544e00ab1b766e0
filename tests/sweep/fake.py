"""A backend with no tools. The kernel's `fault` knob says how a point goes wrong, and $FAKE_DIR records each call."""

import os
import signal
import subprocess
import time
from pathlib import Path

from montsweep.backends import Figures
from montsweep.errors import BuildError, SetupError, WrongResult
from montsweep.support.cache import stage
from montsweep.support.machine import require_not_killed


class Fake:
    name = "fake"

    def __init__(self, options):
        self.options = options
        self.folder = Path(os.environ["FAKE_DIR"])

    def versions(self):
        return {"tool": os.environ.get("FAKE_VERSION", "1.0")}

    def emit(self, point, folder):
        (folder / "run.tcl").write_text(point.id)

    def measure(self, point, folder):
        with (self.folder / "calls").open("a") as calls:
            print(point.id, file=calls)
        (folder / "top.v").write_text(point.id)
        (folder / "explanation.txt").write_text(f"{point.id} has II=1.\n\nAll points have this paragraph.\n")
        if not (self.folder / "mended").exists():
            getattr(self, point.knobs["fault"])()
        size, lanes = point.knobs["size"], point.knobs["lanes"]
        cycles = 1000 * size // lanes
        lut = 100 * lanes + size + len(point.kernel.files["toy.cpp"])
        return Figures(cycles=cycles, period_ns=7.0, lut=lut, ff=1, dsp=lanes, bram=0, area_source="yosys")

    def none(self):
        pass

    def wrong(self):
        raise WrongResult("=1+1 gave 3")

    def build(self):
        def fail(folder):
            (folder / "tool.log").write_text("the line that matters")
            raise BuildError(f"the tool failed; see {folder}/tool.log")

        stage("fake", 0, fail)

    def bug(self):
        raise KeyError("oops")

    def crash(self):
        os.kill(os.getpid(), signal.SIGSEGV)

    def memory(self):
        os.kill(os.getpid(), signal.SIGKILL)

    def tool(self):
        require_not_killed("sh", subprocess.call(["sh", "-c", "kill -TERM $$"]))

    def alloc(self):
        try:
            bytearray(1 << 60)
        except MemoryError:
            raise WrongResult("host.py failed") from None

    def damage(self):
        answer = stage("fake", 1, lambda folder: (folder / "answer").write_text("2")) / "answer"
        answer.write_text("3")
        self.wrong()

    def hang(self):
        tool = subprocess.Popen(["sleep", "120"])
        with (self.folder / "tools").open("a") as tools:
            print(tool.pid, file=tools)
        while tool.poll() is None and not (self.folder / "release").exists():
            time.sleep(0.1)
        tool.kill()

    def disk(self):
        with Path("/dev/full").open("w") as full:
            full.write("x")

    def licence(self):
        raise SetupError("no licence")


create = Fake
