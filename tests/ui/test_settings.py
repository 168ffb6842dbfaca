import tomllib
from pathlib import Path

from spamviz.charts import palette

SETTINGS = tomllib.loads((Path(__file__).parents[2] / ".streamlit/config.toml").read_text())


def test_the_server_is_private_and_takes_large_uploads():
    assert SETTINGS["server"]["address"] == "127.0.0.1"
    assert SETTINGS["server"]["maxUploadSize"] == 2048
    assert SETTINGS["browser"]["gatherUsageStats"] is False


def test_the_theme_starts_with_the_palette():
    assert SETTINGS["theme"]["chartCategoricalColors"][: len(palette.CATEGORIES)] == palette.CATEGORIES
