"""The adapters of the first-choice models, against their own libraries on tiny instances of each architecture."""

import numpy as np
import pytest
import torch
import transformers
from PIL import Image

from seewhy import Engine
from seewhy.backends.depth_anything import TransformersDepth, export_depth
from seewhy.backends.detectors import FixedClassDetector
from seewhy.backends.owl import OwlFinder, export_owl
from seewhy.backends.yolo import YoloPose, YoloSegmenter, export_yolo, export_yolo_masks, export_yolo_pose
from seewhy.core.boxes import corners_from_centres, ious
from seewhy.core.errors import ModelError
from seewhy.core.request import ignore_progress
from seewhy.models import roles
from seewhy.models.download import fetch
from seewhy.models.registry import defaults_for
from seewhy.runtime.bundle import TorchBundle

TINY = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 4, "num_attention_heads": 2}


@pytest.fixture
def coffee(samples):
    torch.manual_seed(0)
    return Image.open(samples / "coffee.jpg")


def both_runtimes(role, recipe, adapter, source):
    """As exported for the CPU, and through torch as on a GPU."""
    with Engine(**{role.name: str(source)}, device="cpu") as engine:
        return engine.models.load(role, ignore_progress), adapter(TorchBundle(recipe, source, "cpu"))


@pytest.fixture
def quiet_ultralytics(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Image, "open", Image.open)
    for name, value in {
        "YOLO_OFFLINE": "1",
        "YOLO_AUTOINSTALL": "0",
        "YOLO_VERBOSE": "0",
        "YOLO_CONFIG_DIR": str(tmp_path),
    }.items():
        monkeypatch.setenv(name, value)


def released(model, path, **settings):
    """Saved as published checkpoints are: stripped, in half precision, with the settings of its training."""
    from ultralytics.utils.torch_utils import strip_optimizer

    torch.save({"model": model.eval(), "train_args": {"task": "detect", **settings}}, path)
    strip_optimizer(path)
    return path


@pytest.mark.usefixtures("quiet_ultralytics")
def test_yolo_gives_the_boxes_that_ultralytics_predicts(coffee, tmp_path):
    from ultralytics import YOLO
    from ultralytics.cfg import get_cfg
    from ultralytics.nn.tasks import DetectionModel

    model = DetectionModel("yolo26n.yaml", nc=2, verbose=False)
    model.args, model.names = get_cfg(), {0: "spoon", 1: "cup"}
    square = Image.new("RGB", (640, 640), (114, 114, 114))
    square.paste(coffee.resize((640, 427), Image.Resampling.BILINEAR), (0, 106))
    cup = np.array([[0.28, 0.05, 0.69, 0.75]])
    batch = {
        "img": torch.tensor(np.asarray(square)).permute(2, 0, 1)[None] / 255,
        "batch_idx": torch.zeros(1),
        "cls": torch.ones(1, 1),
        "bboxes": torch.tensor([[0.485, (106 + 0.4 * 427) / 640, 0.41, 0.7 * 427 / 640]]),
    }
    for layer in model.modules():
        layer.momentum = 1.0
    optimiser = torch.optim.Adam(model.model[-1].parameters(), 0.01)
    model.model[:-1].requires_grad_(False)
    for step in range(50):
        optimiser.param_groups[0]["lr"] = 0.01 * (49 - step) / 49
        optimiser.zero_grad()
        model.loss(batch)[0].sum().backward()
        optimiser.step()
    released(model, tmp_path / "tiny.pt")
    theirs = YOLO(tmp_path / "tiny.pt").predict(square, conf=0.05, verbose=False)[0].boxes
    expected = (theirs.xyxy.numpy()[:1] - [0, 106, 0, 106]) / [640, 427, 640, 427]
    for detector in both_runtimes(roles.DETECTOR, export_yolo, FixedClassDetector, tmp_path / "tiny.pt"):
        rows = detector.detect(coffee).packed()
        assert detector.labels[int(rows[0, 5])] == "cup"
        assert ious(rows[:5], expected).max() > 0.85
        assert ious(rows[:1], cup)[0, 0] > 0.5


@pytest.mark.usefixtures("quiet_ultralytics")
def test_a_fused_yolo_is_read_at_its_own_size_from_any_folder(tmp_path):
    from ultralytics.nn.tasks import DetectionModel

    model = DetectionModel("yolo26n.yaml", nc=3, verbose=False).eval()
    model.end2end = True
    model = model.fuse(verbose=False).half().float()
    pixels = torch.rand(1, 3, 320, 320)
    with torch.no_grad():
        theirs = model(pixels)[0][0].numpy()
    (tmp_path / "o'brien").mkdir()
    bundle = TorchBundle(export_yolo, released(model, tmp_path / "o'brien" / "fused.pt", imgsz=300), "cpu")
    boxes, scores = bundle.run("detect", pixels.numpy())
    assert (bundle.facts["size"], scores.shape) == ([320, 320], (2100, 3))
    assert scores.max() == pytest.approx(theirs[0, 4], rel=1e-3)
    assert ious(theirs[:, :4] / 320, corners_from_centres(boxes)).max(axis=1).min() > 0.99


def untrained(family, task, path):
    """Saves a model whose random weights give varied predictions. Gives a picture, and ultralytics' result."""
    from ultralytics import YOLO

    model = family(f"yolo26n-{task[:3] if task == 'segment' else task}.yaml", nc=1, verbose=False)
    pixels = torch.rand(1, 3, 4, 4).repeat_interleave(40, 2).repeat_interleave(40, 3)
    for layer in model.modules():
        layer.momentum = 1.0
    for branch in model.model[-1].cv3:
        branch[-1].bias.data[:] = 0
    with torch.no_grad():
        model.train()(pixels + torch.rand(4, 3, 160, 160) / 2)
    released(model, path, task=task, imgsz=160)
    image = Image.fromarray((pixels[0].permute(1, 2, 0) * 255).byte().numpy())
    return image, YOLO(path).predict(image, imgsz=160, verbose=False)[0]


def whole_box(found):
    """Gives the place and box of the best prediction that the image's edge does not cut."""
    return next((place, box) for place, box in enumerate(found.boxes.xyxy.numpy()) if 0 < box.min() < box.max() < 160)


@pytest.mark.usefixtures("quiet_ultralytics", "coffee")
def test_a_segmentation_checkpoint_gives_the_masks_that_ultralytics_predicts(tmp_path):
    from ultralytics.nn.tasks import SegmentationModel

    image, theirs = untrained(SegmentationModel, "segment", path := tmp_path / "seg.pt")
    place, box = whole_box(theirs)
    assert (
        ious(FixedClassDetector(TorchBundle(export_yolo, path, "cpu")).detect(image).shares_xyxy, box[None] / 160).max()
        > 0.99
    )
    segmenter = YoloSegmenter(TorchBundle(export_yolo_masks, path, "cpu"))
    log_odds = segmenter.mask_in(segmenter.encode_for_masks(image), box / 160)
    ours = np.asarray(Image.fromarray(log_odds).resize(image.size, Image.Resampling.BILINEAR)) > 0
    x0, y0, x1, y1 = box.astype(int) + np.array([4, 4, -4, -4])
    assert (ours == theirs.masks.data[place].numpy())[y0:y1, x0:x1].mean() > 0.97
    with pytest.raises(ValueError, match="it is a segment model, not a pose model"):
        TorchBundle(export_yolo_pose, path, "cpu")


@pytest.mark.usefixtures("quiet_ultralytics", "coffee")
def test_a_pose_checkpoint_gives_the_keypoints_that_ultralytics_predicts(tmp_path):
    from ultralytics.nn.tasks import PoseModel

    image, theirs = untrained(PoseModel, "pose", path := tmp_path / "pose.pt")
    place, box = whole_box(theirs)
    ours = YoloPose(TorchBundle(export_yolo_pose, path, "cpu")).pose_in(image, box)
    assert ours.keypoints == pytest.approx(theirs.keypoints.data[place].numpy(), abs=0.05)


@pytest.mark.usefixtures("quiet_ultralytics")
def test_an_ultralytics_model_with_another_head_is_refused(tmp_path):
    from ultralytics.nn.tasks import RTDETRDetectionModel

    layers = {
        "backbone": [[-1, 1, "Conv", [16, 3, 8]]],
        "head": [[[0], 1, "RTDETRDecoder", ["nc", 32, 10, 4, 2, 1]]],
        "nc": 2,
    }
    with pytest.raises(ValueError, match="not a YOLO head"):
        TorchBundle(export_yolo, released(RTDETRDetectionModel(layers, verbose=False), tmp_path / "other.pt"), "cpu")


def test_owlv2_gives_the_boxes_and_scores_of_transformers(coffee, tmp_path):
    letters = "abcdefghijklmnopqrstuvwxyz"
    tokens = ["!", *letters, *(f"{letter}</w>" for letter in letters)]
    # The real ids, 49406 and 49407: the text is pooled at the larger, and in half precision they would be equal.
    tokens += [*map(str, range(len(tokens), 49406)), "<|startoftext|>", "<|endoftext|>"]
    tokenizer = transformers.CLIPTokenizer(
        vocab={token: index for index, token in enumerate(tokens)}, merges=[], pad_token="!", model_max_length=24
    )
    config = transformers.Owlv2Config(
        text_config=TINY | {"vocab_size": len(tokens), "max_position_embeddings": 24},
        vision_config=TINY | {"image_size": 96, "patch_size": 16},
        projection_dim=32,
    )
    model = transformers.Owlv2ForObjectDetection(config).eval()
    for weight in (*model.class_head.parameters(), *model.box_head.parameters()):
        torch.nn.init.normal_(weight, std=0.08)
    processor = transformers.Owlv2Processor(
        transformers.Owlv2ImageProcessor(size={"height": 96, "width": 96}), tokenizer
    )
    model.save_pretrained(tmp_path / "owl")
    processor.image_processor.save_pretrained(tmp_path / "owl")
    tokenizer.save_pretrained(tmp_path / "owl")
    with torch.no_grad():
        output = model(**processor(text=[["a photo of a cup"]], images=coffee, return_tensors="pt"))
    [theirs] = processor.post_process_grounded_object_detection(output, threshold=0, target_sizes=[coffee.size[::-1]])
    boxes = (theirs["boxes"].numpy() / (coffee.size * 2)).clip(0, 1)
    for finder in both_runtimes(roles.FINDER, export_owl, OwlFinder, tmp_path / "owl"):
        rows = finder.find(finder.encode(coffee), "cup").packed()
        overlaps = ious(rows, boxes)
        assert len(rows) > 10
        assert np.median(overlaps.max(axis=1)) > 0.9
        assert np.median(np.abs(rows[:, 4] - theirs["scores"].numpy()[overlaps.argmax(axis=1)])) < 0.02


@pytest.mark.parametrize(("kind", "direction"), [("relative", -1), ("metric", 1)])
def test_depth_anything_is_turned_so_that_larger_is_farther(coffee, tmp_path, kind, direction):
    backbone = transformers.Dinov2Config(**TINY, image_size=518, out_indices=[1, 2, 3, 4], reshape_hidden_states=False)
    config = transformers.DepthAnythingConfig(
        backbone_config=backbone,
        reassemble_hidden_size=32,
        neck_hidden_sizes=[8, 8, 16, 16],
        fusion_hidden_size=16,
        depth_estimation_type=kind,
        initializer_range=0.08,
    )
    model = transformers.DepthAnythingForDepthEstimation(config).eval()
    model.head.conv3.weight.data.abs_()
    processor = transformers.DPTImageProcessor(
        size={"height": 518, "width": 518},
        keep_aspect_ratio=True,
        ensure_multiple_of=14,
        image_mean=[0.485, 0.456, 0.406],
        image_std=[0.229, 0.224, 0.225],
    )
    model.save_pretrained(tmp_path / "depth")
    processor.save_pretrained(tmp_path / "depth")
    pixels = processor(coffee, return_tensors="pt").pixel_values
    with torch.no_grad():
        theirs = model(pixels).predicted_depth[0].numpy()
    for estimator in both_runtimes(roles.DEPTH, export_depth, TransformersDepth, tmp_path / "depth"):
        [raw] = estimator._bundle.run("depth", pixels.numpy())
        assert raw.shape == theirs.shape == (350, 518)
        assert np.corrcoef(raw.ravel(), theirs.ravel())[0, 1] > 0.99
        ours = estimator.estimate(coffee)
        assert np.isfinite(ours).all()
        with torch.no_grad():
            size = dict(zip(("height", "width"), ours.shape, strict=True))
            alike = model(**processor(coffee, size=size, keep_aspect_ratio=False, return_tensors="pt"))
        ranks = [values.ravel().argsort().argsort() for values in (ours, alike.predicted_depth.numpy())]
        assert direction * np.corrcoef(*ranks)[0, 1] > 0.9


@pytest.mark.parametrize("role", [roles.DETECTOR, roles.FINDER, roles.DEPTH], ids=lambda role: role.name)
def test_the_real_weights_pass_their_known_answer_check(role):
    name = defaults_for(role)[0]
    try:
        fetch(name, ignore_progress)
    except ModelError as error:
        pytest.skip(str(error))
    with Engine(**{role.name: name}) as engine:
        assert engine.models.passes_check(role, ignore_progress)
