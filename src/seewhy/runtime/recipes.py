"""Cuts each pretrained model into the plain tensor-to-tensor networks that seewhy runs."""

import json
import math
import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file

from seewhy import fitted
from seewhy.core.arrays import Array

Tensors = tuple[torch.Tensor, ...]


class _Network(torch.nn.Module):
    def __init__(self, model: torch.nn.Module, function: Callable[..., Tensors]) -> None:
        super().__init__()
        self.model, self._function = model, function
        self.eval()

    def forward(self, *inputs: torch.Tensor) -> Tensors:
        return self._function(*inputs)


@dataclass
class Graph:
    module: torch.nn.Module
    examples: list[Tensors]
    eight_bit_weights: bool = False


@dataclass
class Built:
    graphs: dict[str, Graph]
    arrays: dict[str, Array] = field(default_factory=dict)
    facts: dict[str, Any] = field(default_factory=dict)


def _load(auto_class: str, source: Path) -> Any:
    return getattr(transformers, auto_class).from_pretrained(source, dtype=torch.float32).eval()


def _images(*sizes: tuple[int, int]) -> list[Tensors]:
    """Smooth random pictures: on pixel noise, a network's outputs are too unstable to compare."""
    return [(torch.nn.functional.interpolate(torch.rand(1, 3, 6, 6), size, mode="bilinear"),) for size in sizes]


def _preprocessing(source: Path) -> dict[str, Any]:
    processor = transformers.AutoImageProcessor.from_pretrained(source)
    size = {key: value for key, value in dict(processor.size).items() if value}
    normalised = getattr(processor, "do_normalize", False)
    return {
        "mean": list(processor.image_mean) if normalised else [0, 0, 0],
        "std": list(processor.image_std) if normalised else [1, 1, 1],
        "size": [size.get(side) or size.get("shortest_edge", 640) for side in ("width", "height")],
    }


def _detector(source: Path) -> Built:
    model = _load("AutoModelForObjectDetection", source)
    labels = [model.config.id2label[index] for index in range(model.config.num_labels)]

    def detect(pixels: torch.Tensor) -> Tensors:
        output = model(pixel_values=pixels)
        # DETR and YOLOS add a "no object" class; their successors score each class by itself.
        has_background = output.logits.shape[-1] > len(labels)
        return output.pred_boxes[0], (
            output.logits.softmax(-1)[..., :-1] if has_background else output.logits.sigmoid()
        )[0]

    facts = _preprocessing(source) | {"labels": labels, "any_size": model.config.model_type == "detr"}
    sizes = [(320, 448), (416, 288)] if facts["any_size"] else [facts["size"][::-1]]
    return Built({"detect": Graph(_Network(model, detect), _images(*sizes))}, facts=facts)


def _yolo(source: Path) -> Built:
    with tempfile.TemporaryDirectory() as private:
        os.environ.update(
            YOLO_OFFLINE="1", YOLO_AUTOINSTALL="0", YOLO_VERBOSE="0", ULTRALYTICS_SAFE_LOAD="1", YOLO_CONFIG_DIR=private
        )
        import PIL.Image

        open_image, threads = PIL.Image.open, torch.get_num_threads()
        from ultralytics import YOLO
        from ultralytics.nn.modules import Detect

        PIL.Image.open = open_image
        torch.set_num_threads(threads)
        # ultralytics rewrites some paths (it drops apostrophes) and then looks for the missing file on GitHub.
        yolo = YOLO(shutil.copyfile(source, Path(private, "checkpoint.pt")))
    if yolo.task != "detect":
        raise ValueError(f"it is a {yolo.task} model, not a detector")
    model = yolo.model.float().eval()
    head = model.model[-1]
    if not isinstance(head, Detect):
        raise ValueError(f"its head is a {type(head).__name__}, not a YOLO head")
    if head.cv2 is None:  # Saved after fusing, which left only the one-to-one branch; it decodes like the other.
        head.cv2, head.cv3 = head.one2one_cv2, head.one2one_cv3
    # The head that ultralytics itself predicts with: a centre box and class scores for each anchor.
    model.end2end = False
    model = model.fuse(verbose=False)
    stride = int(model.stride.max())
    side = math.ceil(int(torch.tensor(yolo.overrides["imgsz"]).max()) / stride) * stride

    def detect(pixels: torch.Tensor) -> Tensors:
        rows = model(pixels)[0][0].T
        return rows[:, :4] / side, rows[:, 4:]

    examples = _images((side, side))
    detect(*examples[0])  # The head makes its anchors on the first call, which must not be the traced one.
    facts = {
        "labels": list(model.names.values()),
        "mean": [0, 0, 0],
        "std": [1, 1, 1],
        "size": [side, side],
        "any_size": False,
    }
    return Built({"detect": Graph(_Network(model, detect), examples)}, facts=facts | {"letterbox": True})


def _owlv2(source: Path) -> Built:
    model = _load("Owlv2ForObjectDetection", source)
    head, side = model.class_head, model.config.vision_config.image_size
    length = model.config.text_config.max_position_embeddings

    def see(pixels: torch.Tensor) -> Tensors:
        grid = model.image_embedder(pixels)[0]
        features = grid.flatten(1, 2)
        classes = torch.nn.functional.normalize(head.dense0(features), dim=-1)
        scale = head.elu(head.logit_scale(features)) + 1
        # With a 1 after the text's embedding, one product gives (similarity + shift) * scale.
        return model.box_predictor(features, grid)[0], (torch.cat([classes, head.logit_shift(features)], -1) * scale)[0]

    def read(tokens: torch.Tensor) -> Tensors:
        pooled = model.owlv2.text_model(input_ids=tokens).pooler_output
        return (torch.nn.functional.normalize(model.owlv2.text_projection(pooled), dim=-1),)

    graphs = {
        "image": Graph(_Network(model, see), _images((side, side))),
        "text": Graph(_Network(model, read), [(torch.arange(1, length + 1)[None],)]),
    }
    tokenizer = transformers.AutoTokenizer.from_pretrained(source).backend_tokenizer.to_str()
    return Built(graphs, facts=_preprocessing(source) | {"text_length": length, "tokenizer": tokenizer})


def _siglip(source: Path) -> Built:
    model = _load("SiglipModel", source)
    vision, head = model.vision_model, model.vision_model.head
    side, width = model.config.vision_config.image_size, model.config.vision_config.hidden_size
    patches = (side // model.config.vision_config.patch_size) ** 2
    length = model.config.text_config.max_position_embeddings

    def see(pixels: torch.Tensor) -> Tensors:
        output = vision(pixels)
        return output.pooler_output, output.last_hidden_state

    def pool(features: torch.Tensor, bias: torch.Tensor) -> Tensors:
        """SigLIP's attention pooling once for each row of `bias`, which confines it to a region."""
        probes = head.probe + 0 * bias[None, :, :1]
        pooled = head.attention(probes, features, features, attn_mask=bias)[0]
        return ((pooled + head.mlp(head.layernorm(pooled)))[0],)

    graphs = {
        "image": Graph(_Network(vision, see), _images((side, side)), eight_bit_weights=True),
        "regions": Graph(
            _Network(head, pool), [(torch.randn(1, patches, width), torch.randn(rows, patches)) for rows in (3, 5)]
        ),
        "text": Graph(
            _Network(model.text_model, lambda tokens: (model.text_model(input_ids=tokens).pooler_output,)),
            [(torch.arange(1, length + 1)[None],)],
            eight_bit_weights=True,
        ),
    }
    facts = {"scale": float(model.logit_scale.exp()), "bias": float(model.logit_bias), "text_length": length}
    return Built(graphs, facts=_preprocessing(source) | facts)


def _depth(source: Path) -> Built:
    model = _load("AutoModelForDepthEstimation", source)
    config, facts = model.config, _preprocessing(source)
    is_metric = getattr(config, "depth_estimation_type", "") == "metric" or config.model_type in ("zoedepth", "glpn")
    facts["inverse"] = not is_metric
    if config.model_type != "depth_anything":
        network = _Network(model, lambda pixels: (model(pixel_values=pixels).predicted_depth[0],))
        return Built({"depth": Graph(network, _images(facts["size"][::-1]))}, facts=facts)
    head, patch = model.head, config.patch_size

    def at_any_size(pixels: torch.Tensor) -> Tensors:
        """The head is spelt out because its own forward fixes the output's size when traced."""
        size = pixels.shape[2:]
        fused = model.neck(model.backbone(pixels).feature_maps, size[0] // patch, size[1] // patch)[head.head_in_index]
        hidden = torch.nn.functional.interpolate(head.conv1(fused), size, mode="bilinear", align_corners=True)
        return (head.activation2(head.conv3(head.activation1(head.conv2(hidden))))[0, 0] * head.max_depth,)

    examples = _images((20 * patch, 26 * patch), (25 * patch, 19 * patch))
    return Built({"depth": Graph(_Network(model, at_any_size), examples)}, facts=facts | {"patch": patch})


def _dinov2(source: Path) -> Built:
    model = _load("Dinov2Model", source)

    def features(pixels: torch.Tensor) -> Tensors:
        states = model(pixel_values=pixels, output_hidden_states=True).hidden_states
        return (torch.cat([model.layernorm(states[layer])[0, 1:] for layer in (6, 8, 10, 12)], -1),)

    return Built(
        {"features": Graph(_Network(model, features), _images((280, 364), (336, 252)))}, facts=_preprocessing(source)
    )


class _PastKeys:
    """Stands in for transformers' cache, so that keys and values go in and out as one tensor."""

    def __init__(self, past: Tensors) -> None:
        self._past = past
        self.new: list[torch.Tensor] = []

    def update(self, keys: torch.Tensor, values: torch.Tensor, layer: int, *_: Any, **__: Any) -> Tensors:
        self.new += [keys, values]
        return torch.cat([self._past[2 * layer], keys], 2), torch.cat([self._past[2 * layer + 1], values], 2)


def _llama(model: Any, head: torch.nn.Module | None) -> Built:
    config = model.config
    if config.model_type != "llama":
        raise ValueError(f"its language model is a {config.model_type}, not a llama")
    embeddings = model.get_input_embeddings().weight.detach()
    past_shape = [2 * config.num_hidden_layers, config.num_key_value_heads, 0, config.head_dim]

    def step(
        hidden: torch.Tensor, cos: torch.Tensor, sin: torch.Tensor, mask: torch.Tensor, past: torch.Tensor
    ) -> Tensors:
        cache = _PastKeys(past.chunk(past_shape[0]))
        for layer in model.layers:
            hidden = layer(hidden, attention_mask=mask, position_embeddings=(cos, sin), cache=cache)
        return model.norm(hidden[0]), torch.cat(cache.new)

    def example(new: int, old: int) -> Tensors:
        hidden = embeddings[None, 1000 : 1000 + new]
        cos, sin = model.rotary_emb(hidden, torch.arange(old, old + new)[None])
        mask = torch.full((new, old + new), -1e4).triu(old + 1)[None, None]
        return hidden, cos, sin, mask, torch.zeros(*past_shape[:2], old, past_shape[3])

    graphs = {"step": Graph(_Network(model, step), [example(3, 2), example(6, 0)], eight_bit_weights=True)}
    if head is not None:
        graphs["head"] = Graph(
            _Network(head, lambda hidden: (head(hidden),)), [(embeddings[:1],)], eight_bit_weights=True
        )
    arrays = {"embeddings": embeddings.half().numpy(), "frequencies": model.rotary_emb.inv_freq.numpy()}
    return Built(graphs, arrays, {"past_shape": past_shape})


def _base_language_model(source: Path) -> Built:
    model = _load("AutoModelForCausalLM", source)
    return _llama(model.model, model.lm_head)


def _planner(source: Path) -> Built:
    model = _load("AutoModelForCausalLM", source).model
    adapter = load_file(fitted.FOLDER / "planner.safetensors")
    for name in {key.rpartition(".")[0] for key in adapter}:
        model.get_submodule(name).weight.data += adapter[f"{name}.lora_B"].float() @ adapter[f"{name}.lora_A"].float()
    return _llama(model, None)


def _smolvlm(source: Path) -> Built:
    model = _load("Idefics3ForConditionalGeneration", source)
    vision, side = model.model.vision_model, model.config.vision_config.image_size

    def see(pixels: torch.Tensor) -> Tensors:
        # A tile always fills the grid, so its positions are simply those of the grid.
        patches = (
            vision.embeddings.patch_embedding(pixels).flatten(2).transpose(1, 2)
            + vision.embeddings.position_embedding.weight
        )
        return (model.model.connector(vision.post_layernorm(vision.encoder(patches).last_hidden_state))[0],)

    built = _llama(model.model.text_model, model.lm_head)
    built.graphs["image"] = Graph(_Network(model.model, see), _images((side, side)), eight_bit_weights=True)
    preprocessing = json.loads((source / "preprocessor_config.json").read_text("utf-8"))
    built.facts |= {"mean": preprocessing["image_mean"], "std": preprocessing["image_std"], "size": [side, side]}
    return built


_RECIPES: dict[str, Callable[[Path], Built]] = {
    function.__name__.removeprefix("_"): function
    for function in (_detector, _yolo, _owlv2, _siglip, _depth, _dinov2, _base_language_model, _planner, _smolvlm)
}


def build(recipe: str, source: Path) -> Built:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with torch.no_grad(), torch.random.fork_rng([]):
        torch.manual_seed(0)
        return _RECIPES[recipe](source)
