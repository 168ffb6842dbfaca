import re
from pathlib import Path

from spamviz.simulation.demo import demo_site

PAGES = sorted(page.stem for page in (Path(__file__).parents[2] / "pages").glob("*.py"))


def test_with_pseudonyms_no_page_sends_an_accounts_name_to_the_browser(demo_server, tab):
    """What is sent is searched, since tables, maps and networks are drawn on canvases."""
    accounts = {name.encode() for name in demo_site().reviewers["reviewer"].to_pylist()}
    lengths, sent = {len(name) for name in accounts}, []
    tab.on("websocket", lambda stream: stream.on("framereceived", lambda frame: sent.append(frame)))

    def names_sent_by(page):
        sent.clear()
        tab.visit(f"{demo_server.url}/{page}")
        # A table's cells follow one another with nothing between them.
        words = set(re.findall(rb"[\w.-]{%d,}" % min(lengths), b" ".join(sent)))
        return accounts & {
            word[at : at + size] for word in words for at in range(len(word)) for size in lengths
        }

    assert names_sent_by("")
    quick = "methods=KNN%2B&folds=2"  # for the classifiers, which would otherwise fit every method ten times
    leaks = {page: names_sent_by(f"{page.replace('overview', '')}?pseudonyms=true&{quick}") for page in PAGES}
    assert {page: names for page, names in leaks.items() if names} == {}
