"""Controls made from declared parameters, and the one way to draw a figure."""

from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from spamviz.errors import InputError
from spamviz.parameters import Parameter

PLOTLY_CONFIG = {"displaylogo": False, "showSendToCloud": False, "toImageButtonOptions": {"scale": 2}}


def control[T](parameter: Parameter[T], where: Any = st, key: str | None = None) -> T:
    """A slider, switch or list whose value lives in the URL."""
    key = key or parameter.name
    default: Any = parameter.default
    shared = {"key": key, "help": parameter.help, "bind": "query-params"}
    if parameter.choices:
        return where.selectbox(parameter.title, parameter.choices, parameter.choices.index(default), **shared)
    if isinstance(default, bool):
        return where.toggle(parameter.title, default, **shared)
    number = int if isinstance(default, int) else float
    low, step = number(parameter.low), number(parameter.step or (1 if number is int else 0.01))
    if number is float:
        shared["format"] = "%.4g"
    if default is None:
        return where.number_input(
            parameter.title, low, number(parameter.high), None, step, placeholder="From the data", **shared
        )
    return where.slider(parameter.title, low, number(_slider_end(parameter, key)), default, step, **shared)


def controls(parameters: Iterable[Parameter[Any]], where: Any = st) -> dict[str, Any]:
    return {parameter.name: control(parameter, where) for parameter in parameters}


def from_url[T](parameter: Parameter[T], key: str | None = None) -> T | None:
    try:
        return parameter.check(st.query_params[key or parameter.name])
    except KeyError, InputError:
        return None


def chart(figure: go.Figure, key: str | None = None, where: Any = st, **options: Any) -> Any:
    return where.plotly_chart(figure, key=key, config=PLOTLY_CONFIG | options.pop("config", {}), **options)


def _slider_end(parameter: Parameter[Any], key: str) -> float:
    """The usual end, or further if a link asks for an allowed value beyond it."""
    ends = st.session_state.setdefault("_slider_ends", {})
    ends[key] = max(ends.get(key, parameter.slider_high or parameter.high), from_url(parameter, key) or 0)
    return ends[key]
