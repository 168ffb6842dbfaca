import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def skip_outside_ci(reason):
    """CI has everything, so there a missing piece is a fault."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def real_data():
    """The folder of public dumps."""
    if not os.environ.get("SPAMVIZ_DATA"):
        skip_outside_ci("SPAMVIZ_DATA does not name the folder of public dumps (see data/README.md)")
    return Path(os.environ["SPAMVIZ_DATA"])
