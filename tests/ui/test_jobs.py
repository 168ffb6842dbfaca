import gc
import threading
import weakref
from concurrent.futures import CancelledError

from streamlit.testing.v1 import AppTest

from spamviz import progress
from spamviz.errors import InputError
from spamviz.ui.jobs import Job


def page():
    import streamlit as st

    from spamviz.ui import jobs

    outcome = jobs.latest("fit", *st.session_state["asked"])
    st.text(f"{outcome.value} {outcome.fresh}")


def ask(app, key, work):
    app.session_state["asked"] = key, work
    return app.run(timeout=60)


def finish(app):
    assert app.session_state["_jobs"]["fit"].job.finished.wait(30)
    return app.run(timeout=60)


def test_the_last_result_stays_while_a_newer_job_replaces_an_older():
    app, stopped = AppTest.from_function(page), threading.Event()

    def endless():
        try:
            while not stopped.wait(0.01):
                progress.report("Fitting")
        except CancelledError:
            stopped.set()
            raise

    assert finish(ask(app, 1, lambda: "first")).text[0].value == "first True"
    assert ask(app, 2, endless).text[0].value == "first False"
    assert finish(ask(app, 3, lambda: "third")).text[0].value == "third True"
    assert stopped.wait(30)


def test_a_jobs_error_reaches_the_page():
    def refuse():
        raise InputError("No labels.")

    app = ask(AppTest.from_function(page), 1, refuse)
    assert (app if app.exception else finish(app)).exception[0].message == "No labels."


def test_a_cancelled_job_lets_go_of_its_work_without_a_collection():
    held, started = [], threading.Event()

    def endless():
        half_done = set()
        held.append(weakref.ref(half_done))
        started.set()
        while True:
            progress.report("Fitting")

    gc.disable()
    try:
        job = Job(1, endless, "Fitting")
        assert started.wait(30)
        job.cancelled.set()
        assert job.finished.wait(30)
        assert held[0]() is None
    finally:
        gc.enable()
