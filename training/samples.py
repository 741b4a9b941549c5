"""Make `sample_images/`: python -m training.samples. Needs scikit-image, which ships the photos."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from skimage import data

FOLDER = Path(__file__).parents[1] / "sample_images"


def shapes() -> Image.Image:
    image = Image.new("RGB", (1280, 960), "white")
    draw = ImageDraw.Draw(image)
    draw.regular_polygon((320, 260, 170), 3, fill="#d62828")
    draw.ellipse((200, 560, 440, 800), fill="#1d5fd6")
    draw.rectangle((660, 140, 880, 360), fill="#2a9d3f")
    draw.ellipse((980, 200, 1140, 360), fill="#f5d50a")
    draw.ellipse((640, 640, 780, 780), fill="#1d5fd6")
    draw.rectangle((900, 580, 1160, 840), fill="black")
    return image.reduce(2)


def signs() -> Image.Image:
    image = Image.new("RGB", (1280, 800), "#cfe8f7")
    draw = ImageDraw.Draw(image)
    draw.rectangle((305, 400, 335, 800), fill="gray")
    draw.regular_polygon((320, 300, 240), 8, fill="#c8102e", outline="white", width=12)
    draw.text((320, 300), "STOP", "white", ImageFont.load_default(140), anchor="mm", stroke_width=3)
    draw.rectangle((925, 400, 955, 800), fill="gray")
    draw.rounded_rectangle((660, 260, 1220, 440), 20, fill="#0b6b3a")
    draw.text((940, 350), "Maple Street", "white", ImageFont.load_default(84), anchor="mm", stroke_width=1)
    return image.reduce(2)


if __name__ == "__main__":
    for name, pixels in {"astronaut": data.astronaut(), "cat": data.chelsea(), "coffee": data.coffee()}.items():
        Image.fromarray(pixels).save(FOLDER / f"{name}.jpg", quality=88)
    shapes().save(FOLDER / "shapes.png", optimize=True)
    signs().save(FOLDER / "signs.png", optimize=True)
