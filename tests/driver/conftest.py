import functools
import shutil

import pytest

from montsweep.errors import SetupError
from montsweep.overlay._handshake import write_certificate
from montsweep.overlay._provider import find_headers, write_provider

# On the simulated bus, these variables flip a bit of each word that is read from an offset, or written to it.
# With HUNG, the kernel is busy for ever.
FAULTS = {
    "  return value;": """  if (getenv("HUNG") && offset == MONTSWEEP_STATUS) return MONTSWEEP_BUSY;
  return value ^ 4 * (getenv("BAD_READ") && offset == strtoul(getenv("BAD_READ"), NULL, 0));""",
    "  require(device, montsweep_board_write(": """
  value ^= 4 * (getenv("BAD_WRITE") && offset == strtoul(getenv("BAD_WRITE"), NULL, 0));
  require(device, montsweep_board_write(""",
}


@pytest.fixture
def shared(tmp_path, monkeypatch):
    """Makes all that the test loads, in any process, one simulated board."""
    monkeypatch.setenv("MONTSWEEP_BOARD", str(tmp_path / "board"))
    return tmp_path / "board"


@pytest.fixture(scope="session")
def openssl():
    try:
        find_headers()
    except SetupError as error:
        pytest.skip(str(error))
    return shutil.which("openssl") or pytest.skip("needs openssl")


@pytest.fixture(scope="session")
def provider(openssl, tmp_path_factory):
    """`provider(overlay)` is its openssl.cnf, for a simulated board that can be given FAULTS."""

    @functools.cache
    def build(overlay):
        folder = shutil.copytree(overlay, tmp_path_factory.mktemp("provider") / "overlay")
        text = (source := folder / "driver" / "simulated.c").read_text()
        for old, new in FAULTS.items():
            assert text.count(old) == 1
            text = text.replace(old, new)
        source.write_text(text)
        return write_provider(folder, folder / 'a "folder" with $HOME # and \\', simulate=True)

    return build


@pytest.fixture(scope="session")
def certificate(openssl, tmp_path_factory):
    """`certificate(curve or bits)` is a file with a key and its certificate."""
    return functools.cache(lambda key: write_certificate(tmp_path_factory.mktemp("key") / "server.pem", key))
