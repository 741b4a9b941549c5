from PIL import Image


def test_a_great_crowd_is_estimated_and_shown(seewhy, samples):
    cat, sheet = Image.open(samples / "cat.jpg").resize((150, 120)), Image.new("RGB", (1500, 1200))
    for place in range(100):
        sheet.paste(cat, (place % 10 * 150, place // 10 * 120))
    sheet.save("cats.jpg")
    result = seewhy.json("ask", "cats.jpg", "How many cats are there?")
    assert 85 <= result["value"] <= 115
    assert result["answer"] == f"about {result['value']}"
    assert sum(box["kept"] for box in result["steps"][0]["boxes"]) == result["value"]
    assert seewhy("ask", "cats.jpg", "How many dogs are there?").stdout == "0\n"


def test_what_someone_wears_is_judged_on_their_crop(seewhy, samples):
    def answer(question):
        return seewhy("ask", samples / "astronaut.jpg", question).stdout

    assert answer("Is everyone wearing sunglasses?") == "no\n"
    assert answer("How many people are smiling?") == "1\n"


def test_calibrating_names_what_the_folder_lacks(seewhy, samples):
    assert "no photos with" in seewhy("models", "calibrate", samples, status=2).stderr
    assert "takes a folder" in seewhy("models", "calibrate", status=2).stderr
