import pandas as pd
import pytest

from spamviz.charts.timeline import DAY, reviews_over_time


def drawn(*dates):
    return reviews_over_time(pd.DataFrame({"date": pd.to_datetime(dates), "reviews": 1, "flagged": 0}))


def test_a_days_bar_is_no_wider_than_a_day_however_far_the_next_one_is():
    assert [bars.width / DAY for bars in drawn("2024-03-01", "2024-06-01").data] == pytest.approx([0.9, 0.9])


def test_one_review_gets_an_axis_of_days_and_whole_counts():
    layout = drawn("2024-03-14").layout
    assert list(layout.xaxis.autorangeoptions.include) == ["2024-03-07 00:00:00", "2024-03-21 00:00:00"]
    assert layout.yaxis.dtick == 1
