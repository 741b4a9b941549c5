import math

import pytest
from drawn_pages import Sheet, invoice, receipt
from hypothesis import given, settings
from hypothesis import strategies as st

from seewhy.core.boxes import around
from seewhy.language import values


def text_of(found):
    return found and found.value.text


@pytest.mark.parametrize(
    ("page", "labels", "value"),
    [
        (receipt, "total", "19.69"),
        (receipt, "amount due", "19.69"),
        (receipt, "subtotal", "17.90"),
        (receipt, "vat", "1.79"),
        (receipt, "tax rate", "10%"),
        (receipt, "date", "21/02/2025"),
        (receipt, "time", "17:40"),
        (receipt, "issuer", "CORNER PANTRY"),
        (receipt, "payment method", "Cash"),
        (receipt, "coffee|price", "11.20"),
        (receipt, "oat milk|quantity", "2"),
        (receipt, "tip", None),
        (receipt, "due date", None),
        (receipt, "caviar|price", None),
        (invoice, "total", "$1,314.00"),
        (invoice, "invoice number", "FT-7781"),
        (invoice, "date", "3 March 2025"),
        (invoice, "due date", "2 April 2025"),
        (invoice, "customer", "Mara Quist"),
        (invoice, "vendor", "Fenwick Tools Ltd"),
        (invoice, "email address", "accounts@fenwick.example"),
        (invoice, "hammer|unit price", "9.50"),
        (invoice, "quantity|tape measures", "400"),
    ],
)
def test_a_value_is_found_by_what_its_label_means_or_not_at_all(page, labels, value):
    assert text_of(page().lookup().value(*labels.split("|"))) == value


def test_captions_over_their_values_are_told_from_labels_beside_them():
    stacked = Sheet().table(30, (30, 300), "HOST|CHEF", size=13, fill="gray").table(50, (30, 300), "Ines|Omar", size=24)
    beside = Sheet().table(30, (30, 300), "Host|Ines", "Chef|Omar")
    assert [text_of(sheet.lookup().value("host")) for sheet in (stacked, beside)] == ["Ines", "Ines"]


@given(st.sampled_from([-0.12, -0.04, 0.07, math.pi / 2, math.pi]))
def test_a_turned_page_keeps_its_rows(angle):
    def turned(box):
        cos, sin = math.cos(angle), math.sin(angle)
        return around([(x * cos - y * sin, x * sin + y * cos) * 2 for x in box[::2] for y in box[1::2]])

    sheet = receipt()
    upright = sheet.lookup().layout.text
    sheet.lines = [line | {"box": turned(line["box"]), "words": [*map(turned, line["words"])]} for line in sheet.lines]
    assert sheet.lookup().layout.text == upright


def test_the_payment_settles_which_total_was_paid():
    rows = ("Total|12.40", "Total|10.40", "Cash|20.00", "Change|7.60", "Total tax|0.90", "Total items|3")
    assert text_of(Sheet().table(20, (30, 300), *rows).lookup().value("total")) == "12.40"


def test_a_list_of_items_ends_before_its_sums():
    assert [(one.label.text, one.value.text) for one in receipt().lookup().entries("price")] == [
        ("Oat milk", "5.00"),
        ("Bananas", "1.70"),
        ("Coffee beans", "11.20"),
    ]
    assert [one.value.text for one in invoice().lookup().entries("quantity")] == ["12", "400"]


@pytest.mark.parametrize(
    ("label", "wanted", "agrees"),
    [
        ("total", "19.69", True),
        ("total", "17.90", False),
        ("date", "21 february 2025", True),
        ("date", "2025", True),
        ("date", "march", False),
        ("issuer", "corner pantry", True),
    ],
)
def test_a_stated_value_is_compared_with_the_labels_own(label, wanted, agrees):
    assert receipt().lookup().verdict(label, wanted).agrees is agrees


def test_a_state_is_read_from_words_switches_and_tick_boxes_and_never_from_the_label_alone():
    sheet = Sheet().table(30, (60,), "Hotspot", "Roaming", "Agree to terms", "Radar", "Export failed", pitch=50)
    for top, track, knob in ((30, "green", 424), (80, "gray", 402)):
        sheet.draw.rounded_rectangle((400, top, 446, top + 24), 12, track)
        sheet.draw.ellipse((knob, top + 2, knob + 20, top + 22), "white")
    sheet.draw.rectangle((32, 133, 48, 149), outline="black")
    sheet.draw.line((35, 141, 40, 146, 46, 135), "black", 3)
    asked = [("hotspot", "on"), ("roaming", "on"), ("terms", "ticked"), ("export", "successful"), ("radar", "on")]
    verdicts = [sheet.lookup().verdict(*pair) for pair in asked]
    assert [found and found.agrees for found in verdicts] == [True, False, True, False, None]


def test_of_several_options_the_ticked_one_is_the_value():
    sheet = Sheet().table(30, (30, 200, 330), "Delivery:|Courier|Collect")
    sheet.draw.rectangle((174, 33, 190, 49), outline="black")
    sheet.draw.rectangle((304, 33, 320, 49), "black")
    assert text_of(sheet.lookup().value("delivery")) == "Collect"


@pytest.mark.parametrize("stroke", [(306, 40, 311, 47, 326, 26), (300, 29, 324, 53), (307, 38, 312, 46, 319, 23)])
def test_a_pens_tick_may_overshoot_its_box(stroke):
    sheet = Sheet().table(30, (30, 200, 336), "Delivery:|Courier|Collect")
    for left in (174, 304):
        sheet.draw.rectangle((left, 33, left + 16, 49), outline="black")
    sheet.draw.line(stroke, "navy", 2)
    assert text_of(sheet.lookup().value("delivery")) == "Collect"


def test_a_summary_beside_a_list_is_no_part_of_it():
    rows = ("Arrives in May|8", "Tent||210.00|Goods|268.00", "Stove||46.00|Postage|5.00", "Pegs||12.00|Total|273.00")
    listed = Sheet().table(30, (30, 200, 380, 520, 700), *rows).lookup().entries()
    assert [(one.label.text, one.value.text) for one in listed] == [
        ("Tent", "210.00"),
        ("Stove", "46.00"),
        ("Pegs", "12.00"),
    ]


def test_a_gap_after_a_thousands_comma_does_not_split_an_amount():
    assert text_of(Sheet().table(30, (30, 200), "Deposit|$12, 500").lookup().value("deposit")) == "$12,500"


def test_a_part_of_someones_name_is_not_the_whole():
    lookup = Sheet().table(30, (30, 200), "Surname|Varga", "First name|Ilona").lookup()
    names = [text_of(lookup.value(f"tenant's {label}")) for label in ("last name", "first name", "name")]
    assert names == ["Varga", "Ilona", "Ilona Varga"]


VOCABULARY = "Total Date Qty Price : # . - 0 10 20 12.50 1,2 % x 3/4/25 Oak on paid by ( ) ☑ $ a@b.c"
WORDS = st.sampled_from(VOCABULARY.split())
SCRAWL = st.tuples(st.integers(0, 9), st.integers(0, 14), st.lists(WORDS, min_size=1, max_size=4).map(" ".join))


@settings(max_examples=30)
@given(st.lists(SCRAWL, max_size=25), WORDS, WORDS)
def test_whatever_is_found_on_any_page_is_written_on_it(scrawls, label, column):
    sheet = Sheet(500, 330)
    for across, down, text in scrawls:
        sheet.write(45 * across, 21 * down, text)
    lookup = sheet.lookup()
    found = [lookup.value(label), lookup.value(label, column), lookup.value("issuer"), lookup.verdict(label, column)]
    found += [*lookup.entries(label), *lookup.values(label), lookup.name_of(label)]
    words = [word.text for one in filter(None, found) for word in one.value.words]
    assert [word for word in words if word not in lookup.layout.text and word not in ("on", "off")] == []


@given(st.integers(-(10**9), 10**9), st.booleans())
def test_amounts_are_parsed_in_either_convention(cents, is_continental):
    written = f"{cents / 100:,.2f}".translate(str.maketrans(",.", ".,") if is_continental else {})
    assert values.as_number(f"Sum {written} EUR") == cents / 100


def test_the_order_of_day_and_month_follows_the_rest_of_the_page():
    orders = [values.puts_day_first(page) for page in ("03/04/2025 and 25/04/2025", "03/04/2025 total $4.00")]
    assert [values.date_parts("03/04/2025", order)["month"] for order in orders] == [4, 3]
