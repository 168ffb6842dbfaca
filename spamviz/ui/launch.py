"""What the server was started with. `spamviz app` fills it in; `streamlit run app.py` leaves it as it is."""

import os
from dataclasses import dataclass, field

from spamviz.results.result import Result


@dataclass
class Launch:
    workspace: str | None = None
    demo: bool = field(default_factory=lambda: os.environ.get("SPAMVIZ_DEMO", "").lower() in ("1", "true"))
    site: str | None = None  # the secret of the site that a new tab opens, which outlasts a rename
    run: Result | None = None  # what `spamviz score` wrote, shown for that site in place of a dump
    replaces: str | None = None  # when that site's newest dump was added; a later upload ends the run


LAUNCH = Launch()
