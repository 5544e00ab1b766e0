import pytest


def slow(*values, **options):
    """One more case of a test that has quicker ones. Only `make test ARGS="-m slow"` runs it."""
    return pytest.param(*values, marks=pytest.mark.slow, **options)
