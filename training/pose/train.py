"""Train the pose network: python -m training.pose.train EXAMPLES.pickle src/seewhy/fitted/pose.safetensors.

The backbone is frozen, so the heads learn from the features of a few fixed copies of each example.
"""

import argparse
import io
import math
import pickle
import time
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional
from transformers import Dinov2Model

from seewhy.backends.pose_network import PoseNetwork
from seewhy.core.poses import ANGLES, MIRRORED_KEYPOINTS, POSTURES, SEEN, mirrored

Batch = dict[str, Tensor]
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_SHARE_OF_THINGS = 1 / 8
_SHARE_TIPPED = 0.06
"""Few of the people lie down, so some who stand are turned on their side."""
_COPIES = {"people": (2, 0.5), "things": (4, 0.6)}
"""How many are made of each example, and the strength of their augmentation."""
_HILL_WIDTH = 1.6
_DROPOUT = 0.15
_ASPECT = 3 / 4


def stacked(examples: list[dict]) -> Batch:
    crops = np.stack([np.asarray(Image.open(io.BytesIO(one["jpeg"])).convert("RGB")) for one in examples])
    labels = {name: np.array([one[name] for one in examples], np.float32) for name in examples[0] if name != "jpeg"}
    arrays = labels | {"crops": crops.transpose(0, 3, 1, 2)}
    return {name: torch.tensor(values, device=DEVICE) for name, values in arrays.items()}


def _uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape, device=DEVICE).uniform_(low, high)


def _recoloured(crops: Tensor) -> Tensor:
    count = len(crops)
    grey = crops.mean(1, keepdim=True)
    crops = grey + (crops - grey) * _uniform(-0.3, 1.7, count, 1, 1, 1).clamp(min=0)
    crops = torch.where(_uniform(0, 1, count, 1, 1, 1) < 0.2, crops[:, torch.randperm(3)], crops)
    crops = crops * _uniform(0.55, 1.3, count, 1, 1, 1) * _uniform(0.88, 1.12, count, 3, 1, 1)
    coarse = functional.interpolate(functional.avg_pool2d(crops, 4), crops.shape[2:], mode="bilinear")
    crops = torch.lerp(crops, coarse, _uniform(-2, 1.3, count, 1, 1, 1).clamp(0, 1))
    return crops.clamp(0, 1) ** _uniform(0.7, 1.4, count, 1, 1, 1)


def _partly_hidden(crops: Tensor, chance: float) -> Tensor:
    """Pastes a rectangle from another crop over some."""
    count = len(crops)
    down, across = (
        (torch.linspace(0, 1, side, device=DEVICE) - _uniform(0, 1, count, 1)).abs() < _uniform(0.05, 0.2, count, 1)
        for side in crops.shape[2:]
    )
    is_hidden = down[:, :, None] & across[:, None] & (_uniform(0, 1, count, 1, 1) < chance)
    return torch.where(is_hidden[:, None], crops.roll(1, 0), crops)


def augmented(batch: Batch, strength: float, mirror: bool) -> Batch:
    count, standing = len(batch["crops"]), batch["posture"][:, POSTURES.index("standing")] > 0
    is_tipped = standing & (_uniform(0, 1, count) < _SHARE_TIPPED)
    angle = torch.randn(count, device=DEVICE).clamp(-2, 2) * 0.2 * strength * (_uniform(0, 1, count) < 0.7)
    angle = angle + is_tipped * _uniform(-1, 1, count).sign() * math.pi / 2
    zoom = (_uniform(-0.2, 0.17, count) * strength).exp() / torch.where(is_tipped, _ASPECT, 1)
    across = zoom * _uniform(0.88, 1.13, count) * (-1 if mirror else 1)
    cos, sin = angle.cos(), angle.sin()
    turn = torch.stack([cos * across, -sin * zoom / _ASPECT, sin * across * _ASPECT, cos * zoom], 1).view(-1, 2, 2)
    shift = _uniform(-0.09, 0.09, count, 2, 1) * strength
    plain = batch["crops"] / 255
    grid = functional.affine_grid(torch.cat([turn, shift], 2), list(batch["crops"].shape), align_corners=False)
    crops = functional.grid_sample(torch.lerp(plain, _recoloured(plain), min(strength, 1)), grid, align_corners=False)

    keypoints = batch["keypoints"][:, MIRRORED_KEYPOINTS] if mirror else batch["keypoints"]
    shares = (torch.linalg.inv_ex(turn)[0] @ (2 * keypoints[..., :2].mT - 1 - shift)).mT / 2 + 0.5
    is_seen = (keypoints[..., 2] > 0) & ((shares > 0) & (shares < 1)).all(-1)
    other_way = mirrored(np.arange(len(ANGLES))).tolist()
    bearings = {
        name: (batch[name][:, other_way] if mirror else batch[name]) * ~is_tipped[:, None] for name in ("body", "head")
    }
    lying = torch.eye(len(POSTURES), device=DEVICE)[POSTURES.index("lying")]
    return bearings | {
        "crops": _partly_hidden(crops, 0.5 * strength),
        "shares": shares,
        "is_seen": is_seen.float(),
        "is_person": (keypoints[..., 2] > 0).any(1).float(),
        "posture": torch.where(is_tipped[:, None], lying, batch["posture"]),
    }


def _hills(shares: Tensor, length: int) -> Tensor:
    offsets = torch.arange(length, device=DEVICE) + 0.5 - shares[..., None] * length
    return (-((offsets / _HILL_WIDTH) ** 2) / 2).softmax(-1)


def loss_of(outputs: list[Tensor], batch: Batch) -> Tensor:
    maps, seen, body, head, posture = outputs
    across, down = (_hills(batch["shares"][..., axis], side) for axis, side in enumerate(maps.shape[:1:-1]))
    hills = (down[..., None] * across[..., None, :]).flatten(2)
    misplaced = -(hills * maps.flatten(2).log_softmax(-1)).sum(-1)
    unseen = functional.binary_cross_entropy_with_logits(seen, batch["is_seen"], batch["is_person"][:, None])
    softened = 0.96 * batch["posture"] + 0.01 * batch["posture"].sum(1, keepdim=True)
    pairs = ((body, batch["body"]), (head, batch["head"]), (posture, softened))
    others = sum(functional.cross_entropy(logits, chances) for logits, chances in pairs)
    return (misplaced * batch["is_seen"]).sum() / batch["is_seen"].sum().clamp(min=1) + 0.5 * unseen + 0.3 * others


def _features(network: PoseNetwork, crops: Tensor) -> Tensor:
    with torch.autocast(DEVICE, torch.bfloat16):
        return network.features(crops).bfloat16()


def _outputs(network: PoseNetwork, features: Tensor) -> list[Tensor]:
    with torch.autocast(DEVICE, torch.bfloat16):
        return [output.float() for output in network.heads(features)]


def _rows(batch: Batch, places: Tensor) -> Batch:
    return {name: values[places] for name, values in batch.items()}


def _joined(batches: list[Batch]) -> Batch:
    return {name: torch.cat([batch[name] for batch in batches]) for name in batches[0]}


def _prepared(network: PoseNetwork, batch: Batch, strength: float, mirror: bool) -> Batch:
    batch = augmented(batch, strength, mirror)
    batch["features"] = _features(network, batch.pop("crops"))
    return batch


@torch.no_grad()
def fixed_copies(network: PoseNetwork, examples: Batch, copies: int, strength: float) -> Batch:
    """Augments each example so many times, every other one mirrored, and gives their features."""
    groups = torch.arange(len(examples["crops"]), device=DEVICE).split(16)
    return _joined(
        [
            _prepared(network, _rows(examples, group), strength, copy % 2 == 1)
            for copy in range(copies)
            for group in groups
        ]
    )


@torch.no_grad()
def report(network: PoseNetwork, people: Batch) -> str:
    parts = [_outputs(network, _features(network, crops / 255)) for crops in people["crops"].split(16)]
    maps, seen, body, head, posture = (torch.cat(outputs) for outputs in zip(*parts, strict=True))
    (height, width), peaks = maps.shape[2:], maps.flatten(2).argmax(-1)
    across = ((peaks % width + 0.5) / width - people["keypoints"][..., 0]) * _ASPECT
    down = (peaks // width + 0.5) / height - people["keypoints"][..., 1]
    is_near = torch.hypot(across, down) < people["side"][:, None] / 10
    is_visible, has_posture = people["keypoints"][..., 2] == 2, people["posture"].any(1)
    shares = {
        "keypoints near": is_near[is_visible],
        "and seen": (is_near & (seen.sigmoid() >= SEEN))[is_visible],
        "body within 30 degrees": (body.argmax(1) - people["body"].argmax(1) + 2) % len(ANGLES) <= 4,
        "head": (head.argmax(1) - people["head"].argmax(1) + 2) % len(ANGLES) <= 4,
        "posture": (posture.argmax(1) == people["posture"].argmax(1))[has_posture],
    }
    return ", ".join(f"{name} {is_right.float().mean():.1%}" for name, is_right in shares.items())


def fit(network: PoseNetwork, parts: list[Batch], options: argparse.Namespace) -> None:
    """Trains on the features of people and of things, for as long as the options allow."""
    matrices = [layer.weight for layer in network.heads.modules() if isinstance(layer, torch.nn.Linear)]
    others = [one for one in network.heads.parameters() if not any(one is matrix for matrix in matrices)]
    optimisers = [
        torch.optim.Muon(matrices, weight_decay=0.1, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, weight_decay=0.05, fused=True),
    ]
    things = round(options.batch * _SHARE_OF_THINGS)
    started, steps = time.monotonic(), 0
    while (progress := (time.monotonic() - started) / (60 * options.minutes)) < 1:
        drawn = zip(parts, (options.batch - things, things), strict=True)
        batch = _joined(
            [_rows(part, torch.randint(len(part["body"]), (count,), device=DEVICE)) for part, count in drawn]
        )
        kept = functional.dropout(torch.ones_like(batch["features"][:, :1]), _DROPOUT)
        loss = loss_of(_outputs(network, batch["features"] * kept), batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.heads.parameters(), 1.0)
        steps += 1
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = options.rate * min(steps / 40, 1, 1.4 * (1 - progress))
            optimiser.step()
            optimiser.zero_grad()
        if steps % 200 == 0:
            print(f"step {steps}, {progress:.0%}, loss {loss:.2f}", flush=True)
    save_file({name: value.half().cpu() for name, value in network.heads.state_dict().items()}, options.out)


def main(options: argparse.Namespace) -> None:
    torch.manual_seed(0)
    examples = {name: stacked(part) for name, part in pickle.loads(options.examples.read_bytes()).items()}
    network = PoseNetwork(Dinov2Model.from_pretrained(options.backbone, dtype=torch.float32)).to(DEVICE)
    parts = [fixed_copies(network, examples[name], *how) for name, how in _COPIES.items()]
    fit(network, parts, options)
    print(report(network, examples["held_out"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--backbone", default="facebook/dinov2-small")
    parser.add_argument("--minutes", type=float, default=3, help="of training, after the features")
    parser.add_argument("--batch", type=int, default=24)
    parser.add_argument("--rate", type=float, default=4e-3)
    main(parser.parse_args())
