"""Stand-ins for the models, so that the engine's own logic can be tested quickly."""

import numpy as np

from seewhy.core.errors import ModelError
from seewhy.planning.formatting import as_program, hand_over_program
from seewhy.planning.plan import Plan

LABELS = ["person", "dog", "cat", "cup", "bench", "car", "banana"]


def program(*lines):
    return "def execute_command(image):\n    scene = ImagePatch(image)\n" + "".join(f"    {line}\n" for line in lines)


class FakeModels:
    """A toolbox whose every role is filled by itself. `objects` are (label, box as shares, raw score)."""

    def __init__(self):
        self.objects = [
            ("dog", (0.1, 0.5, 0.3, 0.9), 0.99),
            ("dog", (0.6, 0.4, 0.9, 0.9), 0.98),
            ("cup", (0.4, 0.1, 0.5, 0.3), 0.97),
        ]
        self.labels = LABELS
        self.plans = {}
        self.vlm_answer = ("maybe", 0.5)
        self.lines, self.faint_lines = [], []
        self.broken = set()
        self.calls = []

    def name(self, role):
        return None if role == "finder" else f"fake {role}"

    def identity(self, role):
        if role in self.broken:
            raise ModelError(f"the {role} is missing")
        return f"fake {role}"

    def load(self, role):
        self.calls.append(role)
        return self

    def plan(self, question, task, image_count):
        written = self.plans.get(question)
        if written is None:
            return Plan(hand_over_program(question, task, image_count), handed_over="it is open-ended")
        return Plan(written if written.startswith("def ") else as_program(written, image_count))

    def detect(self, image, closer=False):
        return np.array([[*box, score, LABELS.index(label)] for label, box, score in self.objects], np.float32).reshape(
            -1, 6
        )

    def embed_image(self, image):
        return np.array([*(np.asarray(image).mean(axis=(0, 1)) / 255), 1], np.float32)

    def embed_regions(self, image, shares_xyxy):
        return np.tile(self.embed_image(image), (len(shares_xyxy), 1))

    def embed_text(self, text):
        return np.array([20 * (word in text) for word in ("red", "green", "blue")] + [-25], np.float32)

    def estimate(self, image):
        """Farther towards the right."""
        return np.tile(np.linspace(1, 5, 20), (10, 1))

    def read(self, image, closer=False):
        return self.lines + self.faint_lines * closer

    def reply(self, views, prompt, options, long):
        return self.vlm_answer

    def complete(self, messages, max_tokens):
        return "Paris.\nIt is large."
