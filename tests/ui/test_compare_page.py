import functools
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from divcore import RATIOS, io, pairs
from divcore.examples.real import EXAMPLES
from divcore.examples.simulated import DESIGN_EXAMPLES, PRESETS
from divcore.studies.families import FAMILIES

APP = Path(__file__).parents[2] / "app.py"
THREE_GROUPS = "id,arm,mm\n" + "".join(
    f"{i},{'abc'[i % 3]},{i * 7 % 11 + i % 3}.5\n" for i in range(30)
)


def start(**query):
    app = AppTest.from_file(str(APP), default_timeout=60)
    app.query_params.update(query)
    return app.run()


def verdict(app):
    assert not app.exception
    assert not app.error
    return app.subheader[0].value


def menu(app, label):
    return next(box for box in app.selectbox if box.label == label)


def paste(first, second=""):
    app = start(data="Paste")
    app.text_area[0].set_value(first)
    return app.text_area[1].set_value(second).run()


def test_each_preset_loads_and_an_edit_clears_the_menu():
    app, verdicts = start(), set()
    for name in PRESETS:
        verdicts.add(verdict(app.selectbox(key="preset").set_value(name).run()))
        assert app.selectbox(key="preset").value == name
    assert len(verdicts) == len(PRESETS)
    assert app.slider(key="a_scale").set_value(2.0).run().selectbox(key="preset").value is None


@pytest.mark.parametrize(
    ("key", "names", "data"),
    [
        ("b_family", FAMILIES, "Simulate"),
        ("ratio", RATIOS, "Simulate"),
        ("example", EXAMPLES | DESIGN_EXAMPLES, "Example"),
    ],
)
def test_every_menu_entry_gives_a_verdict(key, names, data):
    app = start(data=data, shuffles="19")
    for name in names:
        assert "p = " in verdict(app.selectbox(key=key).set_value(name).run())


def test_groups_can_be_picked_set_against_the_rest_and_swapped():
    app = paste(THREE_GROUPS)
    assert menu(app, "Values").value == "mm"
    assert "3 groups" in verdict(app)
    assert "“a” and “b”" in verdict(menu(app, "First group").set_value("a").run())
    assert "“a” and “not a”" in verdict(menu(app, "Second group").select_index(2).run())
    assert "“not a” and “a”" in verdict(app.toggle(key="swap").set_value(True).run())


def test_bad_input_is_a_plain_message_and_nothing_is_lost():
    app = paste("1 2 3 4", "5")
    app.number_input(key="alpha").set_value(0.1).run()
    assert not app.exception
    assert "only one value" in app.error[0].value
    assert app.text_area[0].value == "1 2 3 4"
    assert "Pasted A" in verdict(app.text_area[1].set_value("5 6 8").run())
    assert app.number_input(key="alpha").value == 0.1


def test_half_a_paste_is_a_prompt_and_logarithms_need_positive_values():
    app = paste("1 2 3 4")
    assert "other sample" in app.info[0].value
    app.text_area[1].set_value("0 6 8").run().toggle(key="log").set_value(True).run()
    assert "above 0" in app.error[0].value


def test_without_a_proposal_nothing_is_compared_until_the_user_chooses():
    app = paste("id,mm\n" + "".join(f"{i + 1},{i * 7 % 11}.5\n" for i in range(12)))
    assert "one sample" in app.error[0].value
    assert not app.subheader
    assert "“id” and “mm”" in verdict(menu(app, "Layout").set_value("Two columns").run())


def test_a_control_settles_an_ambiguous_file():
    app = paste("a;b\n1,234;2,345\n3,456;4,567\n5,678;6,789\n".replace(";", "\t"))
    assert "1,234" in app.error[0].value
    assert "“a” and “b”" in verdict(menu(app, "Decimal mark").set_value("Comma").run())


def test_a_table_is_read_once_and_a_view_control_recomputes_nothing(monkeypatch):
    calls = []

    def counted(real):
        return functools.wraps(real)(lambda *a, **k: calls.append(real.__name__) or real(*a, **k))

    monkeypatch.setattr(io, "load_table", counted(io.load_table))
    monkeypatch.setattr(pairs, "compare", counted(pairs.compare))
    app = paste(THREE_GROUPS.replace(",c,", ",b,"))
    assert calls == ["load_table", "compare"]
    calls.clear()
    app.selectbox(key="divergence").set_value("kl").run()
    assert calls == ["compare"]
    verdict(app.segmented_control(key="image_format").set_value("PNG").run())
    assert calls == ["compare"]


def test_independence_is_stated_for_the_users_data_but_not_for_a_simulation():
    def states_it(app):
        return any("treated as independent" in text.value for text in app.markdown)

    assert states_it(paste("1 5 2 8 3", "4 9 7 6 12 10"))
    assert not states_it(start())
