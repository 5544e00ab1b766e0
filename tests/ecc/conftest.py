import functools

import pytest

from montsweep.board import load


@pytest.fixture(scope="session")
def board(overlays):
    """`board(kernel, **knobs)` is a simulated board with that point loaded, the same one for every test."""
    return functools.cache(lambda kernel, **knobs: load(overlays(kernel, **knobs), simulate=True))
