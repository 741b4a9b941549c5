import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from album import paint
from PIL import Image
from pycocotools.coco import COCO

from seewhy.language.listing import things_in

# In a process of its own, since importing Ultralytics changes Pillow.
LOAD_WITH_ULTRALYTICS = """
import json, pathlib
from ultralytics.data import YOLODataset, utils

utils.check_font = lambda *_: None  # It would download one.
data = utils.check_det_dataset("set/data.yaml", autodownload=False)
labels = {pathlib.Path(one["im_file"]).stem: one for one in YOLODataset(data["train"], data=data, augment=False).labels}
pathlib.Path("loaded.json").write_text(json.dumps([data["names"], labels], default=lambda array: array.tolist()))
"""


@pytest.mark.parametrize(
    ("expression", "things"),
    [
        ("all the chairs", ["chairs"]),
        ("cup, spoon, and saucer", ["cup", "spoon", "saucer"]),
        ("Every cat and dog.", ["cat", "dog"]),
        ("black and white cats", ["black and white cats"]),
        ("people wearing hats and scarves", ["people wearing hats and scarves"]),
        ("cups and dining tables", ["cups", "dining tables"]),
        ("everything", ["object"]),
        ("apples", ["apples"]),
    ],
)
def test_an_expression_names_its_things(expression, things):
    assert things_in(expression) == things


def test_all_matches_are_those_that_are_counted(seewhy, models):
    lines = seewhy("locate", "photo.png", "all the dogs", "--all").out.splitlines()
    assert len(lines) == int(seewhy("ask", "photo.png", "How many dogs?").out) == 2
    assert lines[0].startswith("photo.png\tdog\t[20, 50, 60, 90]\t")
    assert json.loads(seewhy("locate", "photo.png", "all objects", "--all", "--json").out)["answer"] == "dog: 2, cup: 1"
    assert "Nothing matches" in seewhy("locate", "photo.png", "cats", "--all", status=1).err
    models.plans["How many dogs left of the cup are there?"] = 'len(find("dog").related("left of", the("cup")))'
    placed = json.loads(seewhy("locate", "photo.png", "the dogs left of the cup", "--all", "--json").out)
    assert placed["value"] == {"dog": [[20, 50, 60, 90]]}


def test_pycocotools_reads_the_export_and_edited_labels_are_safe(seewhy, looks):
    command = ("locate", "p", "cats, dogs", "--all", "--export", "coco", "-o", "labels.json")
    seewhy(*command)
    assert "7 objects in 5 images" in seewhy(*command).err
    coco = COCO("labels.json")
    assert [category["name"] for category in coco.loadCats(coco.getCatIds())] == ["cat", "dog"]
    assert coco.imgs[1] == {"id": 1, "file_name": "blue1.png", "width": 200, "height": 100}
    assert [(one["bbox"], one["category_id"]) for one in coco.imgToAnns[1]] == [([10, 20, 50, 70], 2)]
    Path("labels.json").write_text(Path("labels.json").read_text().replace("[10, 20,", "[11, 20,"))
    assert "not an unedited export" in seewhy(*command, status=2).err


def test_ultralytics_reads_the_export_with_turned_photos_and_namesakes(seewhy, looks, tmp_path):
    paint("p/red1.bmp", (235, 0, 0), 1)
    (exif := Image.Exif())[274] = 6
    Path("p/images").mkdir()
    Image.open("p/red1.png").save("p/images/turned.png", exif=exif)
    command = ("locate", "p", "cats, dogs", "--all", "--export", "yolo", "-o", "set")
    seewhy(*command)
    variables = os.environ | {"YOLO_CONFIG_DIR": str(tmp_path), "YOLO_OFFLINE": "true"}
    subprocess.run([sys.executable, "-c", LOAD_WITH_ULTRALYTICS], env=variables, check=True)
    names, labels = json.loads(Path("loaded.json").read_text())
    assert (names, len(labels), labels["images_turned"]["shape"]) == ({"0": "cat", "1": "dog"}, 7, [200, 100])
    assert labels["blue1"]["bboxes"] == [pytest.approx([0.175, 0.55, 0.25, 0.7])]
    assert (labels["red3"]["cls"], labels["red0"]["cls"]) == ([[1]] * 3, [])
    seewhy(*command)
    Path("set/labels/red0.txt").write_text("0 0.5 0.5 0.1 0.1\n")
    assert "not an unedited export" in seewhy(*command, status=2).err
