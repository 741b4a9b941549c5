"""Turns a short question about an image into English, with a lexicon, a small pointer network and MiniLM."""

from pathlib import Path

from seewhy import fitted
from seewhy.language.replies import LANGUAGES
from seewhy.models.backend import Backend, Capabilities, Source
from seewhy.models.roles import TRANSLATOR, Translator
from seewhy.runtime.graphs import Built

MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def export_translator(source: Path) -> Built:
    from seewhy.backends.translator.recipe import build

    return build(source)


def _load(source: Source) -> Translator:
    from seewhy.backends.translator.adapter import MiniLmTranslator

    return MiniLmTranslator(source.bundle(export_translator), source.files.path)


BACKEND = Backend(
    TRANSLATOR,
    _load,
    lambda translator: "many dogs" in translator.translate("¿Cuántos perros hay?")[0],
    defaults={MINILM: 10},
    capabilities=Capabilities(languages=frozenset(LANGUAGES)),
    exported_with=(fitted.FOLDER / "translator.safetensors", fitted.FOLDER / "translator.json.gz"),
)
