"""Write the samples in this folder: python data/make_samples.py"""

import datetime
import shutil
from pathlib import Path

from spamviz.simulation.campaign import Campaign
from spamviz.simulation.site import simulate

THIS_WEEK, NEXT_WEEK = datetime.date(2025, 10, 12), datetime.date(2025, 10, 19)
CAMPAIGNS = [
    Campaign("ring", "promote", size=16, products=9, days=12, start=datetime.date(2025, 7, 7)),
    Campaign("ring", "promote", size=9, products=7, days=120, disguise=0.8, start=datetime.date(2024, 9, 2)),
    # Under way at the first export, and larger by the second.
    Campaign("copies", "promote", size=24, products=3, days=21, start=datetime.date(2025, 9, 29)),
    # Only in the second.
    Campaign("burst", "attack", size=26, products=1, days=4, disguise=0, start=datetime.date(2025, 10, 14)),
]


def main(folder: Path) -> None:
    site = simulate(3_500, seed=3, campaigns=CAMPAIGNS, products=300)
    samples = {
        "this-week": site.until(THIS_WEEK),
        "next-week": site.until(NEXT_WEEK),
        "chinese": simulate(2_500, seed=3, language="zh", products=250),
    }
    for name, sample in samples.items():
        sample.write(folder / name)
        shutil.rmtree(folder / name / "truth")


if __name__ == "__main__":
    main(Path(__file__).parent)
