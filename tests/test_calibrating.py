import json

import pytest
from PIL import Image

from seewhy.calibrating import calibrate
from seewhy.core.errors import InputError
from seewhy.core.request import ignore_progress
from seewhy.media.labels import read_labels
from seewhy.models.choices import Choices

DOGS = [(place / 5, 0.2, place / 5 + 0.1, 0.8) for place in range(5)]


def photos(folder, count=12):
    folder.mkdir(parents=True)
    for number in range(count):
        Image.new("RGB", (200, 100), (number, 0, 0)).save(folder / f"{number}.png")
    return [f"{number}.png" for number in range(count)]


def coco_folder(folder, name="Dogs"):
    images = [{"id": n, "file_name": file, "width": 200, "height": 100} for n, file in enumerate(photos(folder / "a"))]
    boxes = [
        {"image_id": one["id"], "category_id": 7, "bbox": [200 * dog[0], 20, 20, 60]} for one in images for dog in DOGS
    ]
    labels = {"images": images, "annotations": boxes, "categories": [{"id": 7, "name": name}]}
    (folder / "labels.json").write_text(json.dumps(labels), "utf-8-sig")
    return folder


def yolo_folder(folder):
    (folder / "labels/train").mkdir(parents=True)
    for file in photos(folder / "images/train"):
        lines = [f"0 {dog[0] + 0.05} 0.5 0.1 0.6\r\n" for dog in DOGS]
        (folder / "labels/train" / file).with_suffix(".txt").write_text("".join(lines))
    (folder / "data.yaml").write_text("names:\n  0: dog\n")
    return folder


@pytest.mark.parametrize("make", [coco_folder, yolo_folder])
def test_a_timid_detector_is_fitted(engine, models, tmp_path, make):
    models.objects = [*(("dog", box, 0.2) for box in DOGS), ("dog", (0.4, 0.85, 0.5, 0.95), 0.03)]
    findings = calibrate(engine, make(tmp_path / "set"), ignore_progress)
    assert findings[-2].detail.startswith("0 of 12 before; 12 on")
    assert list(Choices(engine.settings.home).read("calibrations")) == ["fake detector@"]


def test_a_fit_that_is_no_better_is_not_kept(engine, models, tmp_path):
    models.objects = [("dog", box, 0.9) for box in DOGS]
    assert "stays as it was" in calibrate(engine, coco_folder(tmp_path / "set"), ignore_progress)[-1].detail
    assert not Choices(engine.settings.home).read("calibrations")


def test_classes_that_the_detector_lacks_are_named(engine, tmp_path):
    with pytest.raises(InputError, match="no class for weld"):
        calibrate(engine, coco_folder(tmp_path / "set", "weld"), ignore_progress)


@pytest.mark.parametrize("line", ["3 0.5 0.5 0.1 0.1", "0 0.5 0.5", "dog 0.5 0.5 0.1 0.1"])
def test_a_bad_label_names_its_file(tmp_path, line):
    (yolo_folder(tmp_path / "set") / "labels/train/4.txt").write_text(line)
    with pytest.raises(InputError, match=r"4\.txt"):
        read_labels(tmp_path / "set", [])


def test_a_folder_without_labels_is_refused(tmp_path):
    photos(tmp_path / "set")
    with pytest.raises(InputError, match="no photos with"):
        read_labels(tmp_path / "set", ["dog"])
