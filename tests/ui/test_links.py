"""Every control that a page can show without the user's own data is part of its address.

The views are found by trying each option of each choice, so a new control is checked unasked.
"""

from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.element_tree import Block, Widget

from divcore.parallel.background import Background
from divcore.ui import navigation

FOLDER = Path(__file__).parents[2] / "pages"
ACTIONS = {"button", "download_button", "file_uploader"}
# By the start of their keys, the controls that are not bound to the address, and why.
UNBOUND = {
    "paste.": "holds the user's own data",
    "ims.group.": "holds the names of the user's files and groups",
    "preset": "follows the simulation's sliders, which are bound",
    "image_format": "is kept by display.image_format",
    "ims.drift.": "is kept by keep_in_url",
    "ims.retention.": "is kept by keep_in_url",
    "ims.slider": "is kept by keep_in_url",
    "ims.components.": "is a trial on one slice, which any other change ends",
}
# Menus whose every option is tried. Of the others, which are long and slow, only the last is.
MENUS_OF_DATA = ("example", "table_example")


def controls(block, place=()):
    """Each control, with the positions of the containers around it. A form is part of an action."""
    for position, child in block.children.items():
        if isinstance(child, Block):
            yield from controls(child, (*place, position))
        elif isinstance(child, Widget) and not (child.type in ACTIONS or child.form_id):
            yield child, place


def other_values(control):
    """As they are written in an address, the values that may bring up other controls."""
    if control.type in ("toggle", "checkbox"):
        return [str(not control.value).lower()]
    if control.type in ("radio", "button_group") or control.key in MENUS_OF_DATA:
        return control.options
    return control.options[-1:] if control.type == "selectbox" else []


def views(stem):
    """The controls of each view. A choice is explored in the first view that shows it."""
    addresses, explored = [{"shuffles": "19"}], set()
    for address in addresses:
        app = AppTest.from_file(FOLDER / f"{stem}.py", default_timeout=120)
        app.query_params.update(address)
        assert not app.run().exception, address
        found = [*controls(app.main, ("main",)), *controls(app.sidebar, ("sidebar",))]
        yield address, found
        for control, _ in found:
            if control.proto.query_param_key and control.key not in explored:
                explored.add(control.key)
                addresses += [address | {control.key: value} for value in other_values(control)]


@pytest.mark.parametrize("stem", navigation.PAGES)
def test_every_control_is_in_the_address_and_stays_in_its_container(stem, monkeypatch):
    monkeypatch.setattr(navigation, "open_page", lambda: None)
    monkeypatch.setattr(Background, "watch", lambda *_: None)
    places = {}
    for address, found in views(stem):
        for control, place in found:
            name = f"“{control.label}” at {address}"
            if not (control.key or "").startswith(tuple(UNBOUND)):
                assert control.proto.query_param_key, f"{name} needs a key and **IN_URL."
                first = places.setdefault(control.id, place)
                assert place == first, f"{name} has moved. See the comment on IN_URL."
    assert len(places) >= 5
