"""What keypoints alone tell of a person: their size, posture, raised hands and which way they are turned."""

import math

import numpy as np

from seewhy.core.arrays import Array
from seewhy.core.odds import sigmoid, sigmoids
from seewhy.core.poses import ANGLES, SEEN, Pose, around, normalised

SIDES = ("left", "right")
_BONES_IN_TORSOS = {
    ("shoulder", "hip"): 1.0, ("shoulder", "elbow"): 0.6, ("elbow", "wrist"): 0.52, ("hip", "knee"): 0.8,
    ("knee", "ankle"): 0.78, ("ear", "shoulder"): 0.5, ("eye", "ear"): 0.2,
}  # fmt: skip
_WIDTHS_IN_TORSOS = {"shoulder": 0.68, "hip": 0.43}
_FACE = np.array([(0, 10.5, -1.5), (3.2, 8, 2), (-3.2, 8, 2), (7.5, 0, 0), (-7.5, 0, 0)])
"""The nose, eyes and ears in centimetres: to the person's left, ahead and up."""
_FACE_NORMALS = np.radians([0, -25, 25, -90, 90])
_NODS = np.radians([-20, 0, 20, 40])
_NECK = np.array([around(angle, 2.5) for angle in ANGLES])
"""The head's bearing for each angle of the chest."""


def _middle(seen: dict[str, complex], *parts: str) -> complex | None:
    points = [point for name, point in seen.items() if name.endswith(parts)]
    return sum(points) / len(points) if points else None


def torso_length(pose: Pose) -> float:
    """Estimates it in pixels from the bones that are seen, of which the longest are the least foreshortened."""
    seen = pose.seen()
    ends = [(f"{side}_{a}", f"{side}_{b}", share) for side in SIDES for (a, b), share in _BONES_IN_TORSOS.items()]
    ends.append(("left_shoulder", "right_shoulder", _WIDTHS_IN_TORSOS["shoulder"]))
    lengths = [abs(seen[a] - seen[b]) / share for a, b, share in ends if a in seen and b in seen]
    return max(float(np.quantile(lengths, 0.75) if lengths else np.ptp(pose.keypoints[:, :2], axis=0).max() / 2), 1.0)


def _face_fit(pose: Pose) -> Array:
    """Gives the likelihood of each angle of the head, from which points of the face are seen and where."""
    is_seen = pose.keypoints[:5, 2] >= SEEN
    in_view = 0.02 + 0.88 * sigmoids(7 * (0.15 - np.cos(ANGLES[:, None] + _FACE_NORMALS)))
    likelihood = np.where(is_seen, in_view, 1 - in_view).prod(axis=1)
    if is_seen.sum() < 2:
        return likelihood + 0.01 * (not is_seen.any())  # The head may be out of the picture.
    left, ahead, up = _FACE[is_seen].T
    angle, nod = ANGLES[:, None, None], _NODS[:, None]
    across = (ahead * np.cos(nod) + up * np.sin(nod)) * np.sin(angle) - left * np.cos(angle)
    model = across + 1j * (ahead * np.sin(nod) - up * np.cos(nod))
    model -= model.mean(axis=-1, keepdims=True)
    points = pose.keypoints[:5][is_seen, :2] @ np.array([1, 1j])
    points -= points.mean()
    overlap = (model.conj() * points).sum(axis=-1)
    misfit = 1 - abs(overlap) ** 2 / ((abs(model) ** 2).sum(axis=-1) * (abs(points) ** 2).sum() + 1e-9)
    return likelihood * (np.exp(-30 * misfit) * (0.02 + np.exp(3 * (np.cos(np.angle(overlap)) - 1)))).mean(axis=1)


def _trunk_fit(pose: Pose) -> Array:
    """Gives the likelihood of each angle of the chest, from its width and from what reaches out to one side."""
    seen, length = pose.seen(), torso_length(pose)
    neck, pelvis = _middle(seen, "shoulder"), _middle(seen, "hip")
    spine = neck - pelvis if neck is not None and pelvis is not None else 0j
    rightward = 1j * spine / abs(spine) if abs(spine) > 0.4 * length else 1
    log_likelihood = np.zeros(len(ANGLES))
    for part, width in _WIDTHS_IN_TORSOS.items():
        if f"left_{part}" in seen and f"right_{part}" in seen:
            span = ((seen[f"right_{part}"] - seen[f"left_{part}"]) / rightward).real / (width * length)
            log_likelihood -= (np.clip(span, -1, 1) - np.cos(ANGLES)) ** 2 / (2 * 0.25**2)
    for part, origin, weight in (("nose", neck, 5), ("wrist", neck, 2.5), ("knee", pelvis, 3)):
        if origin is not None and (point := _middle(seen, part)) is not None:
            log_likelihood += weight * np.clip(((point - origin) / rightward).real / length, -0.6, 0.6) * np.sin(ANGLES)
    return np.exp(log_likelihood - log_likelihood.max())


def bearings(pose: Pose) -> tuple[Array, Array]:
    """Gives the bearing of the chest and that of the head."""
    both = _trunk_fit(pose)[:, None] * _NECK * normalised(_face_fit(pose))
    both /= both.sum()
    return both.sum(axis=1), both.sum(axis=0)


def postures(pose: Pose) -> Array | None:
    """Gives the chance of each of `POSTURES`, or None unless a shoulder, a hip and a knee are seen."""
    seen, length = pose.seen(), torso_length(pose)
    neck, pelvis = _middle(seen, "shoulder"), _middle(seen, "hip")
    knees = [point for name, point in seen.items() if name.endswith("knee")]
    if neck is None or pelvis is None or not knees:
        return None
    thigh_drop = (max(knee.imag for knee in knees) - pelvis.imag) / length
    is_down = sigmoid(14 * (0.5 - thigh_drop))
    is_flat = sigmoid(14 * (0.35 - (pelvis - neck).imag / length))
    return normalised(np.array([1 - is_down, *(is_down * (1 - is_flat) * np.array([0.85, 0.15])), is_down * is_flat]))


def chance_higher(pose: Pose, name: str, other: str) -> float:
    """Gives the chance that one keypoint is higher in the picture than another."""
    return sigmoid(20 * (pose.point(other) - pose.point(name)).imag / torso_length(pose))


def chance_raised(pose: Pose, side: str, *, above_head: bool = False) -> float:
    """Gives the chance that a wrist is above its shoulder, or the head. Where it is not seen, the elbow tells."""
    level = "nose" if above_head else f"{side}_shoulder"
    wrist_seen = sigmoid(10 * (pose.chance_seen(f"{side}_wrist") - 0.35))
    by_elbow = pose.chance_seen(f"{side}_elbow") * chance_higher(pose, f"{side}_elbow", f"{side}_shoulder")
    return wrist_seen * chance_higher(pose, f"{side}_wrist", level) + (1 - wrist_seen) * (0.02 + 0.8 * by_elbow)


def reach(pose: Pose, side: str, box: tuple[float, ...]) -> float:
    """Measures how far a hand is from a box, in lengths of the torso."""
    wrist = pose.point(f"{side}_wrist")
    hand = wrist + 0.3 * (wrist - pose.point(f"{side}_elbow"))
    gap = math.hypot(max(box[0] - hand.real, hand.real - box[2], 0), max(box[1] - hand.imag, hand.imag - box[3], 0))
    off_centre = abs(hand - complex(box[0] + box[2], box[1] + box[3]) / 2)
    return (0.75 * gap + 0.25 * min(off_centre, gap + torso_length(pose))) / torso_length(pose)
