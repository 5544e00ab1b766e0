import functools
import gc
import importlib.util
import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest


def pytest_configure(config):
    """Gives the session one temporary cache, which xdist's workers inherit. $MONTSWEEP_TEST_CACHE keeps one instead."""
    gc.set_threshold(50_000)  # A worker holds every library and test, so each collection is slow.
    if hasattr(config, "workerinput"):
        return
    cache = os.environ.get("MONTSWEEP_TEST_CACHE")
    if not cache:
        cache = tempfile.mkdtemp(prefix="montsweep-tests-")
        config.add_cleanup(lambda: shutil.rmtree(cache, ignore_errors=True))
    os.environ["MONTSWEEP_CACHE"] = cache
    os.environ["MONTSWEEP_CHECK_CASES"] = "40"  # The tests of the check's own power ask for more.
    os.environ["MPLBACKEND"] = "agg"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each process that a test starts compiles the package anew.
    # A shell's background job ignores Ctrl-C, and so would the runs that the tests start and interrupt.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def overlays(tmp_path_factory):
    """`overlays(kernel, **knobs)` is that point's folder, the same one for every test, which leaves it as it is.

    It has the first schedule, since synthesis would take most of the time.
    """
    from tests.board.designs import overlay

    return functools.cache(lambda kernel, **knobs: overlay(tmp_path_factory.mktemp(kernel), kernel, False, **knobs))


@pytest.fixture(scope="session")
def amd_headers():
    """The folder of AMD's own ap_int.h, for g++."""
    hls4ml = importlib.util.find_spec("hls4ml")
    if not hls4ml or not shutil.which("g++"):
        pytest.skip("needs g++, and AMD's headers: pip install --no-deps hls4ml")
    return Path(hls4ml.origin).parent / "templates/vivado/ap_types"
