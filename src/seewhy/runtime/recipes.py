"""The torch parts that back ends' recipes share."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image, ImageEnhance

from seewhy.runtime.graphs import Built, Graph, Recipe, Tensors
from seewhy.runtime.pixels import as_input


class Network(torch.nn.Module):
    def __init__(self, model: torch.nn.Module, function: Callable[..., Tensors]) -> None:
        super().__init__()
        self.model, self._function = model, function
        self.eval()

    def forward(self, *inputs: torch.Tensor) -> Tensors:
        return self._function(*inputs)


def pretrained(auto_class: str, source: Path) -> Any:
    return getattr(transformers, auto_class).from_pretrained(source, dtype=torch.float32).eval()


def smooth_images(*sizes: tuple[int, int]) -> list[Tensors]:
    """Smooth random pictures: on pixel noise, a network's outputs are too unstable to compare."""
    return [(torch.nn.functional.interpolate(torch.rand(1, 3, 6, 6), size, mode="bilinear"),) for size in sizes]


def typical_images(photos: Iterable[Path], facts: dict[str, Any]) -> list[Tensors]:
    """Gives each photo large and small, plain and with more contrast, as a network's input."""
    return [
        (torch.from_numpy(as_input(ImageEnhance.Contrast(photo).enhance(contrast), facts, size, smooth=True)),)
        for photo in map(Image.open, photos)
        for contrast in (1.5, 1)
        for size in ((224, 160), (448, 320))
    ]


def preprocessing_of(source: Path) -> dict[str, Any]:
    processor = transformers.AutoImageProcessor.from_pretrained(source)
    size = {key: value for key, value in dict(processor.size).items() if value}
    normalised = getattr(processor, "do_normalize", False)
    return {
        "mean": list(processor.image_mean) if normalised else [0, 0, 0],
        "std": list(processor.image_std) if normalised else [1, 1, 1],
        "size": [size.get(side) or size.get("shortest_edge", 640) for side in ("width", "height")],
    }


class _PastKeys:
    """Stands in for transformers' cache, so that keys and values go in and out as one tensor."""

    def __init__(self, past: Tensors) -> None:
        self._past = past
        self.new: list[torch.Tensor] = []

    def update(self, keys: torch.Tensor, values: torch.Tensor, layer: int, *_: Any, **__: Any) -> Tensors:
        self.new += [keys, values]
        return torch.cat([self._past[2 * layer], keys], 2), torch.cat([self._past[2 * layer + 1], values], 2)


def llama(model: Any, head: torch.nn.Module | None) -> Built:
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

    graphs = {"step": Graph(Network(model, step), [example(3, 2), example(6, 0)], eight_bit_weights=True)}
    if head is not None:
        graphs["head"] = Graph(
            Network(head, lambda hidden: (head(hidden),)), [(embeddings[:1],)], eight_bit_weights=True
        )
    arrays = {"embeddings": embeddings.half().numpy(), "frequencies": model.rotary_emb.inv_freq.numpy()}
    return Built(graphs, arrays, {"past_shape": past_shape})


def build(recipe: Recipe, source: Path) -> Built:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with torch.no_grad(), torch.random.fork_rng([]):
        torch.manual_seed(0)
        return recipe(source)
