import functools

import pytest

from montsweep.board import load
from tests.board.designs import overlay


@pytest.fixture(scope="session")
def board(tmp_path_factory):
    """`board(kernel, **knobs)` is a simulated board with that point loaded, the same one for every test.

    It has the first schedule, since synthesis would take most of the time.
    """

    @functools.cache
    def loaded(kernel, **knobs):
        return load(overlay(tmp_path_factory.mktemp(kernel), kernel, closes_timing=False, **knobs), simulate=True)

    return loaded
