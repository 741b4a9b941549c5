import pytest

from seewhy.routes.map_files import read_map


@pytest.fixture(scope="session")
def office(samples):
    return read_map(samples / "office.txt")
