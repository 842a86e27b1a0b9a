"""The few things that Gradio lacks, and shorthands for its own components as this page uses them."""

from typing import Any

import gradio as gr

from agent.ui.page import t

LOADING = '<p class="nothing working"></p>'


def html(*events: str, js: str = "", **options: Any) -> Any:
    """A click on an element with `data-event` triggers the event of that name, with the element's other data."""
    js += f";switchboard.clicks(element, trigger, {list(events)})"
    return gr.HTML(js_on_load=js, apply_default_css=False, **options)


def around(*events: str, **options: Any) -> Any:
    """As `html`, for the components that are made inside it."""
    return html(*events, html_template="@children", **options)


def dialog(elem_id: str, *, closes_on_escape: bool = True) -> Any:
    """A modal dialog around components. It is open while its value is true, and triggers `closed`."""
    js = f"switchboard.dialog(element, props, watch, () => trigger('closed'), {int(closes_on_escape)})"
    return around(js=js, elem_id=elem_id)


def card(key: str | None = None, **options: Any) -> gr.Column:
    """With the heading of this key, and its lead."""
    column = gr.Column(elem_classes="card", **options)
    with column:
        if key:
            heading(key)
    return column


def heading(key: str) -> None:
    gr.Markdown("## " + t(key))
    gr.Markdown(t(f"{key}_more"), elem_classes="lead")


def button(key: str, icon: str = "", look: str = "plain", **options: Any) -> gr.Button:
    return gr.Button(t(key), elem_classes=[look, f"icon-{icon}"], scale=0, min_width=0, **options)


def upload_button(key: str, look: str = "plain", **options: Any) -> gr.UploadButton:
    return gr.UploadButton(t(key), elem_classes=[look, "icon-upload"], scale=0, min_width=0, **options)


def table(**options: Any) -> gr.Dataframe:
    return gr.Dataframe(interactive=False, wrap=True, buttons=[], visible=False, elem_classes="listing", **options)


def rows(headers: list[str], data: list[list[Any]], **metadata: Any) -> Any:
    """A table's new value. One with no rows is hidden."""
    return gr.update(value={"headers": headers, "data": data, "metadata": metadata or None}, visible=bool(data))
