"""The same VLM through plain transformers and through llama.cpp's server, and the bare detector.

As a script it answers one question from cold: python -m benchmarks.peers IMAGE QUESTION.
"""

import base64
import contextlib
import json
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path

from seewhy.models import roles
from seewhy.models.registry import defaults_for

VLM = defaults_for(roles.VLM)[0]
_BRIEFLY = " Answer with a single word or number."


def _quickest_dtype() -> str:
    import torch

    return "bfloat16" if torch.cpu._is_avx512_bf16_supported() else "float32"


class DetectorPeer:
    """DETR in plain transformers, at the size at which seewhy first looks."""

    def __init__(self, name: str) -> None:
        import transformers

        self._processor = transformers.AutoImageProcessor.from_pretrained(
            name, size={"shortest_edge": 576, "longest_edge": 864}
        )
        self._model = transformers.AutoModelForObjectDetection.from_pretrained(name, dtype=_quickest_dtype()).eval()

    def detect(self, image: str) -> int:
        import torch
        from PIL import Image

        inputs = self._processor(Image.open(image).convert("RGB"), return_tensors="pt").to(self._model.dtype)
        with torch.inference_mode():
            return len(self._processor.post_process_object_detection(self._model(**inputs), 0.9)[0]["scores"])


class TransformersPeer:
    """One 512-pixel tile, greedy, in bfloat16 where the processor has it; one token where the answer is yes or no."""

    def __init__(self) -> None:
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._processor = transformers.AutoProcessor.from_pretrained(VLM)
        self._model = transformers.AutoModelForImageTextToText.from_pretrained(VLM, dtype=_quickest_dtype()).eval()

    def ask(self, images: list[str], question: str, *, yes_no: bool = False) -> str:
        from PIL import Image

        content = [*({"type": "image"} for _ in images), {"type": "text", "text": question + _BRIEFLY}]
        prompt = self._processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
        pixels = [Image.open(path).convert("RGB") for path in images]
        inputs = self._processor(text=prompt, images=pixels, return_tensors="pt", do_image_splitting=False)
        inputs = inputs.to(self._model.dtype)
        tokens = self._model.generate(**inputs, max_new_tokens=1 if yes_no else 5, do_sample=False)
        return self._processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)


class LlamaPeer:
    def __init__(self, port: int, pid: int) -> None:
        self._address, self.pid = f"http://127.0.0.1:{port}", pid

    def is_ready(self) -> bool:
        with contextlib.suppress(OSError), urllib.request.urlopen(f"{self._address}/health"):
            return True
        return False

    def ask(self, images: list[str], question: str, *, yes_no: bool = False) -> str:
        urls = [f"data:image/jpeg;base64,{base64.b64encode(Path(path).read_bytes()).decode()}" for path in images]
        content = [
            *({"type": "image_url", "image_url": {"url": url}} for url in urls),
            {"type": "text", "text": question + _BRIEFLY},
        ]
        body = json.dumps(
            {"messages": [{"role": "user", "content": content}], "max_tokens": 1 if yes_no else 5, "temperature": 0}
        )
        request = urllib.request.Request(
            f"{self._address}/v1/chat/completions", body.encode(), {"Content-Type": "application/json"}
        )
        with urllib.request.urlopen(request) as reply:
            return json.load(reply)["choices"][0]["message"]["content"]


@contextlib.contextmanager
def llama_server(program: str, weights: Path, threads: int) -> Iterator[LlamaPeer]:
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    command = [
        program,
        "-m",
        weights / "text.gguf",
        "--mmproj",
        weights / "vision.gguf",
        "-t",
        str(threads),
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            peer = LlamaPeer(port, server.pid)
            while server.poll() is None and not peer.is_ready():
                time.sleep(0.2)
            yield peer
        finally:
            server.kill()


if __name__ == "__main__":
    print(TransformersPeer().ask([sys.argv[1]], sys.argv[2]))
