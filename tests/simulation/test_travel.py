import pandas as pd

from spamviz.simulation.travel import travellers, with_disguised_fakes


def test_disguised_fakes_keep_real_dates_and_leave_genuine_tracks_alone():
    real, _ = travellers(accounts=200, reviews=20, seed=0)
    mixed, labels = with_disguised_fakes(real, seed=1, cover=0.5)
    fake = real["reviewer"].isin(labels["reviewer"][labels["label"] == 1])
    pd.testing.assert_frame_equal(mixed[~fake], real[~fake])
    pd.testing.assert_frame_equal(mixed[["reviewer", "date"]], real[["reviewer", "date"]])
    assert 0.4 < (mixed["product"] == real["product"])[fake].mean() < 0.6
    assert mixed.groupby("product")["latitude"].nunique().max() == 1
