"""DETR, and any other transformers detector with fixed classes."""

from dataclasses import replace
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

from seewhy.backends import known_answers
from seewhy.backends.detectors import FixedClassDetector
from seewhy.models.backend import Backend, Capabilities, architecture
from seewhy.models.roles import DETECTOR
from seewhy.runtime.graphs import Built, Graph, Tensors

_PHOTOS = tuple(sorted(Path(str(package_files("seewhy.sample_images"))).glob("*.jpg")))


def export_detector(source: Path) -> Built:
    from seewhy.runtime import recipes

    model = recipes.pretrained("AutoModelForObjectDetection", source)
    labels = [model.config.id2label[index] for index in range(model.config.num_labels)]

    def detect(pixels: Any) -> Tensors:
        output = model(pixel_values=pixels)
        # DETR and YOLOS add a "no object" class; their successors score each class by itself.
        has_background = output.logits.shape[-1] > len(labels)
        return output.pred_boxes[0], (
            output.logits.softmax(-1)[..., :-1] if has_background else output.logits.sigmoid()
        )[0]

    facts = recipes.preprocessing_of(source) | {"labels": labels, "any_size": model.config.model_type == "detr"}
    sizes = [(320, 448), (416, 288)] if facts["any_size"] else [facts["size"][::-1]]
    graph = Graph(recipes.Network(model, detect), recipes.smooth_images(*sizes))
    if model.config.model_type == "detr":
        graph.eight_bit_part, graph.typical_inputs = "backbone", recipes.typical_images(_PHOTOS, facts)
    return Built({"detect": graph}, facts=facts)


BACKEND = Backend(
    DETECTOR,
    lambda source: FixedClassDetector(source.bundle(export_detector)),
    known_answers.detects_the_cup,
    defaults={"facebook/detr-resnet-50": 20},
    accepts=lambda name, files: architecture(files) in ("detr", "yolos"),
    # A softmax over the classes gives high scores even to poor boxes.
    capabilities=Capabilities(even_score=0.9),
    exported_with=_PHOTOS,
)
SUCCESSORS = replace(
    BACKEND,
    defaults={},
    accepts=lambda name, files: architecture(files) not in ("", "detr", "yolos", "owlv2", "owlvit"),
    capabilities=Capabilities(even_score=0.5),
)
