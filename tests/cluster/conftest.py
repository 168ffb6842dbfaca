import pytest

import spamviz
from spamviz.simulation.campaign import Campaign


@pytest.fixture(scope="package")
def site():
    campaigns = [Campaign("ring"), Campaign("copies"), Campaign("burst", size=30, products=1, disguise=0)]
    return spamviz.simulate(reviews=6000, seed=3, campaigns=campaigns)


@pytest.fixture(scope="package")
def folder(site, tmp_path_factory):
    site.write(folder := tmp_path_factory.mktemp("site"))
    return folder


@pytest.fixture(scope="package")
def files(folder):
    return [folder / f"{name}.csv" for name in ("reviews", "products", "reviewers")]


@pytest.fixture(scope="package")
def local(files):
    result = spamviz.score(spamviz.load(*files))
    assert {"ring", "burst", "copies"} <= set(result.table("evidence")["check"].to_pylist())
    return result
