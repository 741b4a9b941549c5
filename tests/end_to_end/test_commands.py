import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from fakes import program
from PIL import Image

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("images", "question", "answer", "source"),
    [
        ("coffee.jpg", "How many cups are there?", "1", "program"),
        ("coffee.jpg", "Two cups or one?", "1", "program"),
        ("coffee.jpg", "There is a spoon but no dog.", "yes", "program"),
        ("coffee.jpg", "Is the spoon to the left of the cup?", "no", "program"),
        ("shapes.png", "Is there a red shape above a circle?", "yes", "program"),
        ("shapes.png", "how many more circles than squares", "1", "program"),
        ("shapes.png", "What color is the smallest circle?", "blue", "program"),
        ("signs.png", "Does the sign say STOP?", "yes", "program"),
        ("signs.png", "Does the sign say SHOP?", "no", "program"),
        ("signs.png", "Does the red sign say Maple?", "no", "program"),
        ("cat.jpg", "Is the horse asleep?", "no", "vlm"),
        ("cat.jpg coffee.jpg", "The left image contains more cats than the right image.", "yes", "program"),
        ("cat.jpg", "What animal is this?", "cat", "vlm"),
    ],
)
def test_questions_about_the_samples(seewhy, samples, images, question, answer, source):
    result = seewhy.json("ask", *(samples / name for name in images.split()), question)
    assert (result["answer"], result["source"]) == (answer, source)
    assert not os.listdir()


def test_a_false_premise_is_named(seewhy, samples):
    assert "sees the dog" in seewhy("ask", samples / "coffee.jpg", "What color is the dog?", status=1).stderr


def test_another_language_is_planned_in_english(seewhy, samples):
    result = seewhy.json("ask", samples / "shapes.png", "Wie viele Kreise gibt es?")
    assert (result["value"], result["source"], result["details"]["language"]) == (3, "program", "de")


def test_a_noun_outside_the_detectors_classes_is_found(seewhy, samples):
    result = seewhy.json("ask", samples / "coffee.jpg", "How many saucers are there?")
    assert (result["value"], result["steps"][0]["method"]) == (1, "finder")


@pytest.mark.parametrize(
    "question", ["Is every plate next to a fork?", "If two more people arrive, how many will there be?"]
)
def test_peoples_own_words_get_a_program(seewhy, question):
    assert ("all(" if "every" in question else "+ 2") in seewhy("plan", question).stdout


def test_piped_it_reads_an_image_and_prints_the_bare_answer(seewhy, samples):
    with (samples / "cat.jpg").open("rb") as photo:
        assert seewhy("ask", "-", "Is there a cat?", stdin=photo).stdout == "yes\n"


def test_plan_check_and_run_fit_together(seewhy, samples):
    Path("circles.py").write_text(seewhy("plan", "How many blue circles are there?").stdout)
    assert seewhy("check", "circles.py").stdout == "ok\n"
    assert seewhy("run", "circles.py", samples / "shapes.png").stdout == "2\n"
    Path("bad.py").write_text(program("import os"))
    assert "line 3" in seewhy("check", "bad.py", status=1).stderr
    assert seewhy.json("run", "bad.py", samples / "cat.jpg", status=1)["error"]["kind"] == "refused"


def test_depth_puts_the_astronaut_before_the_backdrop(seewhy, samples):
    Path("depth.py").write_text(
        program("return scene.crop(60, 20, 250, 250).compute_depth() < scene.crop(330, 380, 500, 500).compute_depth()")
    )
    assert seewhy("run", "depth.py", samples / "astronaut.jpg").stdout == "yes\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["gone.jpg", "What?"], "no such file"), ([__file__, "What?"], "not an image"), (["What?"], "give an image")],
)
def test_bad_input_exits_2(seewhy, arguments, cause):
    assert cause in seewhy("ask", *arguments, status=2).stderr


def test_a_named_model_is_never_substituted(seewhy, samples):
    assert (
        "neither a model on disk"
        in seewhy(
            "ask", samples / "cat.jpg", "How many cats?", "--detector", "./absent", "--no-worker", status=2
        ).stderr
    )


def test_once_fetched_it_works_with_no_hub(seewhy, samples, monkeypatch):
    seewhy("ask", samples / "cat.jpg", "How many cats?")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert seewhy("ask", samples / "cat.jpg", "How many cats?", "--no-cache", "--no-worker").stdout == "1\n"


def test_with_no_hub_and_no_models_the_cause_is_named(seewhy, samples, monkeypatch, tmp_path):
    for name, value in {"HF_HUB_OFFLINE": 1, "HF_HUB_CACHE": tmp_path / "hub", "SEEWHY_HOME": tmp_path / "new"}.items():
        monkeypatch.setenv(name, str(value))
    assert "cannot be reached" in seewhy("ask", samples / "cat.jpg", "How many cats?", "--no-worker", status=1).stderr


def test_filter_walks_folders_like_grep(seewhy, samples):
    shutil.copytree(samples, "photos/nested")
    assert seewhy("filter", "a cup and no cat", "photos", "-0").stdout == "photos/nested/coffee.jpg\0"
    assert "cat.jpg" not in seewhy("filter", "There is a cat.", "photos", "--invert").stdout
    assert not seewhy("filter", "at least three giraffes", "photos", status=1).stdout


def test_a_killed_batch_resumes_with_the_answers_of_ask(seewhy, samples):
    rows = [
        {"image": str(samples / "shapes.png"), "question": f"Are there at least {count} circles?"}
        for count in range(1, 13)
    ]
    Path("q.json").write_text(json.dumps(rows))
    first, output = seewhy.start("batch", "q.json", "-o", "out.jsonl", "--no-cache"), Path("out.jsonl")
    while first.poll() is None and not (output.exists() and output.stat().st_size):
        pass
    first.kill()
    first.communicate()
    seewhy("batch", "q.json", "-o", "out.jsonl", "--html", "all.html")
    results = [json.loads(line) for line in output.read_text().splitlines()]
    assert [result["answer"] for result in results] == ["yes"] * 3 + ["no"] * 9
    assert seewhy.json("show", results[0]["run"])["question"] == rows[0]["question"]


def test_an_edit_is_rerun_kept_and_dropped(seewhy, samples, monkeypatch):
    question = "How many triangles can you count?"
    shutil.copy(samples / "shapes.png", "mine.png")
    seewhy("ask", "mine.png", question)
    Path("editor.py").write_text(
        "import sys, pathlib\npath = pathlib.Path(sys.argv[1])\npath.write_text(path.read_text().replace('triangle', "
        "'square'))"
    )
    monkeypatch.setenv("VISUAL", shlex.join([sys.executable, "editor.py"]))
    assert "changed from 1 to 2" in seewhy("edit", "--keep").stdout
    assert seewhy("ask", "mine.png", question).stdout == "2\n"
    seewhy("corrections", "--drop", seewhy.json("corrections")["id"])
    assert seewhy("ask", "mine.png", question).stdout == "1\n"
    os.unlink("mine.png")
    assert "has moved" in " ".join(seewhy("show").stdout.split())


def test_showing_a_run_imports_no_model_library(seewhy, samples, monkeypatch):
    seewhy("ask", samples / "cat.jpg", "Is there a cat?")
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    assert not re.search(r"\b(torch|openvino|transformers|cv2)\b", seewhy("show").stderr)


def test_chat_answers_and_explains(seewhy, samples):
    said = seewhy("chat", samples / "coffee.jpg", input="How many cups?\n/program\n/why\n/quit\n").stdout
    assert said.startswith("1\n")
    assert 'find("cup") → 1 found' in said


def test_locate_crops_the_object(seewhy, samples):
    seewhy("locate", samples / "shapes.png", "the rightmost circle", "--crop", "circle.png")
    red, green, blue = Image.open("circle.png").getpixel((40, 40))
    assert min(red, green) > 200 > 50 > blue


def test_the_python_api(samples):
    code = "import seewhy, sys; print(seewhy.ask(sys.argv[1], 'How many cups are there?').answer)"
    assert (
        subprocess.run([sys.executable, "-c", code, samples / "coffee.jpg"], capture_output=True, text=True).stdout
        == "1\n"
    )


def documented_examples():
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))):
        for block in re.findall(r"```console\n(.*?)```", page.read_text("utf-8"), re.DOTALL):
            yield pytest.param(block, id=f"{page.stem}-{block.split()[2]}")


@pytest.mark.parametrize("block", list(documented_examples()))
def test_the_examples_in_the_docs(samples, block, monkeypatch):
    shutil.copytree(samples, "sample_images")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    for example in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, expected = example.partition("\n")
        done = subprocess.run(command, shell=True, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert done.stdout.startswith(expected)
