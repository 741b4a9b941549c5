"""The answerer, the VLM and the language model on their real weights."""

import re
import shutil

from PIL import Image, ImageDraw


def test_the_answerer_takes_part_unless_the_vlm_is_asked_for(seewhy, samples):
    question = ("ask", samples / "astronaut.jpg", "What is her job?")
    together, alone = seewhy.json(*question), seewhy.json(*question, "--mode", "vlm")
    assert (together["answer"], "answerer" in together["models"]) == ("astronaut", True)
    assert list(alone["models"]) == ["vlm"]


def test_choices_that_open_alike_are_told_apart(seewhy, samples):
    choices = "a cup of soup|a cup of coffee|a glass of wine"
    for mode in ("auto", "vlm"):
        done = seewhy("ask", samples / "coffee.jpg", "What is this?", "--choices", choices, "--mode", mode)
        assert done.stdout == "a cup of coffee\n"


def test_a_program_can_compare_what_the_language_model_says(seewhy, samples):
    program = (
        "def execute_command(image):\n"
        "    drinks = [llm_query(f'Does {drink} have alcohol?') for drink in ('water', 'beer')]\n"
        "    return drinks + [llm_query('How many legs does a spider have?', long_answer=False)]\n"
    )
    result = seewhy.json("run", "-", samples / "cat.jpg", input=program)
    wanted = "no, yes, 8" if "1.7B" in result["models"]["llm"] else r"(yes|no), (yes|no), \d+"
    assert re.fullmatch(wanted, result["answer"])


def test_a_folder_of_a_photo_and_a_chart_gets_alt_text(seewhy, samples):
    shutil.copy(samples / "cat.jpg", ".")
    chart = Image.new("RGB", (640, 420), "white")
    draw = ImageDraw.Draw(chart)
    draw.text((170, 15), "Visitors by season", "black", font_size=34)
    draw.line([(50, 80), (50, 360), (610, 360)], "black", 2)
    for place, (season, height) in enumerate({"Spring": 120, "Summer": 260, "Autumn": 170, "Winter": 60}.items()):
        draw.rectangle((80 + 135 * place, 360 - height, 170 + 135 * place, 359), "steelblue")
        draw.text((85 + 135 * place, 370), season, "black", font_size=20)
    chart.save("chart.png")
    cat, described = (line.partition("\t")[2] for line in seewhy("describe", ".").stdout.splitlines())
    assert "cat" in cat
    assert described.startswith('A bar chart headed "Visitors by season". Labels: Spring')
