"""The dashboard's navigation. Start it with `spamviz` or `streamlit run app.py`."""

import streamlit as st

from spamviz.ui import frame, server

# Each page's file in pages/, its title and its icon.
PAGES = {
    "": [
        ("overview", "Overview", "dashboard"),
        ("products", "Products", "storefront"),
        ("upload", "Upload", "upload"),
        ("sites", "Sites", "folder_open"),
        ("tour", "Tour", "slideshow"),
    ],
    "Moderate": [
        ("queue", "Queue", "checklist"),
        ("case", "Case", "gavel"),
        ("decisions", "Decisions", "history"),
    ],
    "Explore": [
        ("indicators", "Indicators", "bar_chart"),
        ("groups", "Groups", "groups"),
        ("graph", "Graph", "hub"),
        ("trajectories", "Trajectories", "route"),
        ("regularities", "Regularities", "calendar_month"),
        ("classifiers", "Classifiers", "compare_arrows"),
    ],
}


def main() -> None:
    frame.show(
        {
            section: [
                st.Page(
                    f"pages/{name}.py", title=title, icon=f":material/{icon}:", default=name == "overview"
                )
                for name, title, icon in pages
            ]
            for section, pages in PAGES.items()
        }
    )


# Given a function, Streamlit ignores the folder pages/, so no link can reach a page around the frame.
app = st.App(main, middleware=server.GATE, lifespan=server.announce)

# AppTest runs this file as a script, under a stand-in for the server.
if __name__ == "__main__" and st.runtime.exists():
    main()
