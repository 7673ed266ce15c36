import os
from pathlib import Path

import pytest
from helpers import plant
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("SITESMITH_DATA", "../shared/data")).resolve()
    if not folder.is_dir():
        pytest.skip(f"no reference data at {folder}; set SITESMITH_DATA")
    return folder


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return written


@pytest.fixture(scope="session")
def planted(tmp_path_factory):
    """A 120 kb genome with 40 genes, each behind a site of one motif; the first 24 sites are in a BED file."""
    return plant(tmp_path_factory.mktemp("planted"))
