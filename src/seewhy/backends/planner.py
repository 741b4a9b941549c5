"""The bundled planner: SmolLM2 with our adapter."""

from pathlib import Path

from seewhy import fitted
from seewhy.models.backend import Backend, Capabilities, Source
from seewhy.planning.plan import PLANNER, Planner
from seewhy.runtime.graphs import Built

BASE = "HuggingFaceTB/SmolLM2-135M-Instruct"
ADAPTER = fitted.FOLDER / "planner.safetensors"


def export_planner(source: Path) -> Built:
    from safetensors.torch import load_file

    from seewhy.runtime import recipes

    model = recipes.pretrained("AutoModelForCausalLM", source).model
    adapter = load_file(ADAPTER)
    for name in {key.rpartition(".")[0] for key in adapter}:
        model.get_submodule(name).weight.data += adapter[f"{name}.lora_B"].float() @ adapter[f"{name}.lora_A"].float()
    return recipes.llama(model, None)


def _load(source: Source) -> Planner:
    from seewhy.planning.bundled.planner import BundledPlanner

    return BundledPlanner(source.bundle(export_planner), source.files.path)


BACKEND = Backend(
    PLANNER,
    _load,
    lambda planner: '.count("dog' in planner.plan("Count the dogs, please.", "ask", 1).program,
    defaults={BASE: 10},
    capabilities=Capabilities(languages=frozenset(["en"])),
    exported_with=(ADAPTER,),
)
