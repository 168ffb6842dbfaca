import pandas as pd
import pytest

import spamviz


@pytest.fixture
def visits():
    """Loads rows of (reviewer, product, latitude, longitude), dated a day apart unless a date is given."""

    def load(rows, **columns):
        table = pd.DataFrame(rows, columns=["reviewer", "product", "latitude", "longitude"])
        table = table.assign(date=pd.date_range("2020-01-01", periods=len(table))).assign(**columns)
        return spamviz.load(table)

    return load
