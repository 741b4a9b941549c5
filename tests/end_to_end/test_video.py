import pytest
from PIL import Image, ImageOps

from seewhy.media.images import open_picture
from seewhy.media.video import write_mp4


@pytest.fixture
def slides(samples):
    """The coffee for two seconds, the cat for one, and the astronaut for two."""
    names = ["coffee"] * 20 + ["cat"] * 10 + ["astronaut"] * 20
    images = {name: ImageOps.pad(Image.open(samples / f"{name}.jpg"), (480, 360)) for name in set(names)}
    with open("slides.mp4", "wb") as file:
        write_mp4(file, map(images.get, names))
    images["coffee"].save("slides.gif", append_images=[images["cat"]], duration=300)
    return "slides.mp4"


def test_a_video_s_answer_has_its_time_and_a_timeline(seewhy, slides):
    result = seewhy.json("ask", slides, "When does the cat first appear?", "--save", "cat.mp4")
    assert (result["value"], result["times"], result["source"]) == (2, [[2, 3]], "program")
    assert open_picture("cat.mp4").video.duration == pytest.approx(3, abs=0.2)
    assert "█" in seewhy("show").stdout
    assert seewhy("ask", slides, "Is there a horse?").stdout == "no\n"


def test_an_animation_is_searched_beyond_its_first_frame(seewhy, slides):
    assert seewhy("ask", "slides.gif", "Is there a cat?").stdout == "yes\n"
