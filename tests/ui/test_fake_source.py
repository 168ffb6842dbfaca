import numpy as np
import pandas as pd

import spamviz
from spamviz.dumps.labels import FAKE, GENUINE, UNKNOWN, Labels
from spamviz.ui.fake_source import confirmed


def test_a_confirmed_accounts_cover_reviews_do_not_count_as_fake():
    rows = {"reviewer": ["ann", "ann", "bob"], "product": ["kettle", "mug", "kettle"], "rating": 5}
    dump = spamviz.load(pd.DataFrame(rows))
    ann = np.array(dump.reviewer_ids.to_pylist()) == "ann"
    kettle = (np.array(dump.product_ids.to_pylist()) == "kettle")[dump.product]
    decided = Labels(np.where(ann, FAKE, UNKNOWN).astype(np.int8), np.full(3, UNKNOWN, np.int8))
    flags = Labels(np.full(2, FAKE, np.int8), np.where(kettle, FAKE, GENUINE).astype(np.int8))
    fake = confirmed(dump, decided, flags).reviews == FAKE
    assert fake.tolist() == (kettle & ann[dump.reviewer]).tolist()
