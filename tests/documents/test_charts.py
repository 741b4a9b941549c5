import pytest
from drawn_pages import Sheet, invoice, receipt
from hypothesis import given, settings
from hypothesis import strategies as st

NAMES = ("Oak", "Elm", "Ash", "Yew")


def with_axis():
    sheet = Sheet(640, 480)
    for tick in range(0, 101, 20):
        sheet.write(60, 400 - 3.5 * tick - 9, str(tick), 14, anchor="r")
    for place, name in enumerate(NAMES):
        sheet.write(150 + 120 * place, 412, name, 14, anchor="m")
    return sheet


def numbers(sheet, column=None):
    lookup = sheet.lookup()
    return {one.label.text: lookup.layout.number(one.value) for one in lookup.entries(column)}


@settings(max_examples=10)
@given(st.lists(st.integers(20, 100), min_size=4, max_size=4))
def test_bars_without_printed_values_are_measured_against_the_axis(heights):
    sheet = with_axis()
    for place, height in enumerate(heights):
        sheet.draw.rectangle((120 + 120 * place, 400 - 3.5 * height, 180 + 120 * place, 400), "steelblue")
    assert numbers(sheet) == pytest.approx(dict(zip(NAMES, heights, strict=True)), abs=1)


def test_lying_bars_take_their_printed_values_and_are_known_by_colour():
    sheet = Sheet(640, 300)
    for place, (name, share, color) in enumerate(zip(NAMES, (48, 31, 12), ("purple", "green", "orange"), strict=False)):
        sheet.draw.rectangle((120, 40 + 60 * place, 120 + 9 * share, 80 + 60 * place), color)
        sheet.write(110, 50 + 60 * place, name, anchor="r").write(130 + 9 * share, 50 + 60 * place, f"{share}%")
    lookup = sheet.lookup()
    assert numbers(sheet) == {"Oak": 48, "Elm": 31, "Ash": 12}
    assert [lookup.name_of(words).value.text for words in ("green", "12")] == ["Elm", "Ash"]
    assert lookup.value("purple bar").value.text == "48%"
    assert lookup.value("birch") is None


def test_a_legend_names_the_series_of_lines():
    sheet, series = with_axis(), {"Wet": ("blue", (20, 40, 30, 80)), "Dry": ("red", (60, 70, 50, 10))}
    for place, (name, (color, heights)) in enumerate(series.items()):
        sheet.draw.line([(150 + 120 * at, 400 - 3.5 * height) for at, height in enumerate(heights)], color, 3)
        sheet.draw.rectangle((220 + 120 * place, 12, 234 + 120 * place, 26), color)
        sheet.write(242 + 120 * place, 10, name, 14)
    assert numbers(sheet, "dry") == pytest.approx(dict(zip(NAMES, series["Dry"][1], strict=True)), abs=1.5)
    assert numbers(sheet, "yew") == pytest.approx({"Wet": 80, "Dry": 10}, abs=1.5)


def test_a_pies_slices_are_paired_with_their_labels():
    sheet = Sheet(640, 480).write(480, 300, "Oak 75%").write(170, 110, "Elm 25%", anchor="r")
    sheet.draw.pieslice((170, 90, 470, 390), -90, 180, "teal")
    sheet.draw.pieslice((170, 90, 470, 390), 180, 270, "red")
    assert numbers(sheet) == {"Oak": 75, "Elm": 25}
    assert sheet.lookup().name_of("red").value.text == "Elm"


@pytest.mark.parametrize("page", [receipt, invoice])
def test_a_table_is_no_chart(page):
    assert page().lookup().points == []
