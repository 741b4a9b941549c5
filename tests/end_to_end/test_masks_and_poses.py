"""The real segmenter and pose network, on the astronaut, who faces the camera."""

from pathlib import Path

import numpy as np
from fakes import program
from PIL import Image


def test_the_astronaut_is_cut_out(seewhy, samples):
    seewhy("locate", samples / "astronaut.jpg", "the person", "--mask", "mask.png", "--cutout", "cutout.png")
    mask = np.asarray(Image.open("mask.png"))
    face, suit, flag, wall = mask[120, 222], mask[380, 120], mask[60, 40], mask[100, 340]
    assert (mask.shape, face, suit, flag, wall) == ((512, 512), 255, 255, 0, 0)
    assert (np.asarray(Image.open("cutout.png"))[..., 3] == mask).all()


def test_her_joints_facing_and_own_left(seewhy, samples):
    Path("pose.py").write_text(
        program(
            'person, shuttle = scene.the("person"), scene.crop(350, 230, 460, 512)',
            'is_on_her_right = shuttle.is_on_side_of(person, "right")',
            "return [person.keypoints(), person.facing(), person.raised_hands(), is_on_her_right]",
        )
    )
    points, facing, raised, is_on_her_right = seewhy.json("run", "pose.py", samples / "astronaut.jpg")["value"]
    assert np.hypot(*np.subtract(points["nose"], (224, 512 - 127))) < 20
    assert points["left_shoulder"][0] > points["right_shoulder"][0]
    assert "left_ankle" not in points
    assert (facing.split("-")[0], raised, is_on_her_right) == ("toward", [], False)
