"""Masks in programs, files and exports. The fake segmenter outlines the ellipse in each box."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from fakes import program
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from pycocotools import mask as coco_masks
from pycocotools.coco import COCO

from seewhy.core.masks import from_run_lengths, run_lengths

ELLIPSE = math.pi / 4
DOGS = ELLIPSE * (40 * 40 + 60 * 50)


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2)))
def test_run_lengths_are_cocos(mask):
    runs = json.loads(json.dumps(run_lengths(mask)))
    assert (from_run_lengths(runs) == mask).all()
    assert coco_masks.frPyObjects(runs, *mask.shape) == coco_masks.encode(np.asfortranarray(mask, np.uint8))


def test_areas_and_shares_come_from_one_encoding(run, models):
    calls = 'cup.mask_area(), cup.share(), scene.share_of("dogs"), scene.share_of("cat"), scene.share()'
    area, share, *others = run(program('cup = scene.the("cup")', f"return [{calls}]")).value
    assert [area, share * 20_000] == pytest.approx([ELLIPSE * 400] * 2, rel=0.05)
    assert others == pytest.approx([DOGS / 20_000, 0, 1], rel=0.03)
    assert models.calls.count("encode_for_masks") == 1


def test_shares_of_regions_and_colours(run, models):
    models.embed_text = lambda text: np.array([20 * ("wall" in text), 0, 20 * ("sky" in text), -25], np.float32)
    shares = 'scene.share_of("sky"), scene.crop(100, 0, 200, 100).share_of("sky"), scene.share_of("grass")'
    assert run(program(f'return [{shares}, scene.share_of("red")]')).value == pytest.approx([0.5, 1, 0, 0.5], abs=0.03)


def test_a_noun_that_is_no_object_is_tried_as_a_region(run, models):
    models.embed_text = lambda text: np.array([20 * ("smoke" in text), 0, 20 * ("sky" in text), -25], np.float32)
    smoke, background = run(program('return [scene.share_of("smoke"), scene.share_of("background")]')).value
    assert [smoke, background] == pytest.approx([0.5, 1 - (DOGS + ELLIPSE * 400) / 20_000], abs=0.03)


def test_overlap_is_of_outlines_and_not_of_boxes(run, models):
    models.objects = [
        ("bench", (0.1, 0.1, 0.6, 0.9), 0.99),
        ("cup", (0.55, 0.8, 0.7, 0.99), 0.99),
        ("cat", (0.25, 0.3, 0.45, 0.7), 0.99),
    ]
    names = 'bench, cup, cat = (scene.the(noun) for noun in ("bench", "cup", "cat"))'
    overlaps = '[one.is_related("overlapping", bench) for one in (cup, cat)]'
    assert run(program(names, f"return {overlaps}")).value == [False, True]
    assert run(program(names, "return bench.covered_by(cat)")).value == pytest.approx(0.2, abs=0.02)


def test_a_mask_and_a_cutout_have_the_upright_photos_size(seewhy):
    exif = Image.Exif()
    exif[0x112] = 6
    Image.open("photo.png").resize((3000, 1500)).save("turned.jpg", exif=exif)
    seewhy("locate", "turned.jpg", "the cup", "--mask", "mask.png", "--cutout", "cutout.png")
    mask, cutout = np.asarray(Image.open("mask.png")), np.asarray(Image.open("cutout.png"))
    assert (mask.shape, set(np.unique(mask))) == ((3000, 1500), {0, 255})
    assert (mask[600, 675], mask[310, 605]) == (255, 0)
    assert (cutout[..., 3] == mask).all()
    assert cutout[600, 675, 0] > 200
    assert not cutout[mask == 0].any()


def test_all_matches_go_into_one_mask(seewhy):
    seewhy("locate", "photo.png", "dogs", "--all", "--mask", "dogs.png")
    assert np.count_nonzero(Image.open("dogs.png")) == pytest.approx(DOGS, rel=0.03)
    assert "nothing was written" in seewhy("locate", "photo.png", "cats", "--all", "--mask", "cats.png", status=1).err
    assert not Path("cats.png").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--cutout", "cup.jpg"], "no transparency"),
        (["--mask", "photo.png"], "is one of the inputs"),
        (["--mask", "cup.png", "--cutout", "cup.png"], "a name of its own"),
        (["--mask", "cup.png", "--export", "coco", "-o", "cup.json"], "--masks outlines"),
    ],
)
def test_a_slip_is_found_before_any_model_runs(seewhy, models, arguments, cause):
    assert cause in seewhy("locate", "photo.png", "the cup", *arguments, status=2).err
    assert not models.calls


def test_masks_are_made_only_when_asked_for(seewhy, models):
    assert json.loads(seewhy("locate", "photo.png", "the cup", "--json").out)["masks"] == []
    assert "segmenter" not in models.calls
    [runs] = json.loads(seewhy("locate", "photo.png", "the cup", "--json", "--masks").out)["masks"]
    assert runs["size"] == [100, 200]


@pytest.mark.filterwarnings("ignore:__array__")
def test_exports_hold_outlines(seewhy):
    seewhy("locate", "photo.png", "dogs", "--masks", "--export", "coco", "-o", "set.json")
    coco = COCO("set.json")
    for annotation in coco.anns.values():
        expected = ELLIPSE * math.prod(annotation["bbox"][2:])
        assert [annotation["area"], coco.annToMask(annotation).sum()] == pytest.approx([expected] * 2, rel=0.08)
    seewhy("locate", "photo.png", "dogs", "--masks", "--export", "yolo", "-o", "set")
    label, *shares = Path("set/labels/photo.txt").read_text().splitlines()[0].split()
    points = np.array(shares, float).reshape(-1, 2)
    assert (label, len(points) > 8) == ("0", True)
    assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx([0.1, 0.5, 0.3, 0.9], abs=0.02)


def test_the_saved_picture_tints_the_mask(seewhy):
    for name, flags in (("plain.png", []), ("tinted.png", ["--masks"])):
        seewhy("locate", "photo.png", "the cup", "--save", name, *flags)
    plain, tinted = (np.asarray(Image.open(name), int)[..., 1] for name in ("plain.png", "tinted.png"))
    assert np.count_nonzero(tinted - plain > 40) > ELLIPSE * 400 * 3.6**2 / 2
