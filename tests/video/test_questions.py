import drawn_clips
import pytest
from drawn_clips import frame
from fakes import program
from PIL import ImageChops

from seewhy import Request

DOG, CAT, PERSON = (f'video.when(lambda f: f.exists("{noun}"))' for noun in ("dog", "cat", "person"))


@pytest.mark.parametrize(
    ("written", "value"),
    [
        (f"{DOG}.first()", 3.3),
        (f"{DOG}.last()", 15.2),
        (f"{CAT}.duration()", 6),
        (f"len({DOG})", 2),
        (f"{DOG}.always()", False),
        (f"{PERSON}.ever()", False),
        (f"{DOG}.starts_before({CAT})", True),
        (f"{CAT}.starts_before({DOG})", False),
        (f'video.after({CAT}.last()).when(lambda f: f.exists("dog")).first()', 14.2),
        ('video.before(3).when(lambda f: f.exists("dog")).ever()', False),
        ('video.between(6, 12).when(lambda f: f.exists("cat")).always()', True),
        ('video.most(lambda f: f.count("cat"))', 2),
        ('video.between(7, 12).fewest(lambda f: f.count("cat"))', 1),
        ('video.peak(lambda f: f.count("cat"))', 9),
        ('video.at(10).count("cat")', 2),
        (f'video.at({DOG}.last()).exists("dog")', True),
        ("video.duration", 20),
        ('len(video.tracks("cat"))', 2),
        ('len(video.tracks("cat").moving())', 0),
        ('len(video.before(13).tracks("dog").going("right"))', 1),
        ('video.tracks("cat").pick("last").best_view().left', 20),
        ('video.tracks("dog").pick("first").best_view().color()', "red"),
        ('exists("cat") and exists("dog")', True),
        ('not exists("cat")', False),
        ('count("cat")', 2),
        ('count("cat") == 1', False),
        ('the("cat").color()', "blue"),
    ],
)
def test_a_program_answers_for_the_whole_video(on, visits, written, value):
    result = on(visits, written)
    assert result.error is None
    assert result.value == (value if isinstance(value, bool | str) else pytest.approx(value, abs=0.3))
    assert result.confidence > 0.3


def test_the_answer_has_its_times_and_only_the_deciding_frames_steps(on, visits):
    result = on(visits, f"len({DOG})")
    assert result.times == [pytest.approx([3.3, 8.6], abs=0.3), pytest.approx([14.2, 15.2], abs=0.3)]
    assert sorted(step["time"] for step in result.steps if "time" in step) == result.details["video"]["frames"]
    assert len(result.details["video"]["frames"]) == 2
    assert on(visits, f"{DOG}.first()").times == result.times[:1]
    assert [start for start, _ in on(visits, f"{DOG}.starts_before({CAT})").times] == pytest.approx([3.3, 6], abs=0.3)


def test_frames_that_do_not_change_share_a_look_and_a_later_question_needs_none(on, visits, models):
    on(visits, f"len({DOG})")
    assert models.calls.count("detector") < 20
    models.calls.clear()
    assert on(visits, f"{DOG}.last()").value == pytest.approx(15.2, abs=0.3)
    assert not models.calls


@pytest.mark.parametrize("start", [2.0, 2.1, 2.5, 2.9])
def test_whatever_is_in_view_for_a_second_is_seen(on, tmp_path, start):
    def blocks(time):
        return [("cat", 16 * time, 70)] + [("dog", 150 * (time - start), 20)] * (start <= time < start + 0.95)

    assert on(drawn_clips.clip(tmp_path / "a.mp4", 10, blocks), f"{DOG}.first()").value == pytest.approx(start, abs=0.3)


def test_one_frame_s_slip_is_neither_a_visit_nor_a_gap(on, tmp_path):
    def blocks(time):
        return [("cat", 16 * time, 70)] * (time != 3) + [("dog", 50, 20)] * (time == 6)

    path = drawn_clips.clip(tmp_path / "a.mp4", 10, blocks)
    assert on(path, f'[{CAT}.always(), {DOG}.ever(), video.most(lambda f: f.count("dog"))]').value == [True, False, 0]


def test_a_long_video_is_not_held_to_a_photo_s_limit_of_calls(on, tmp_path):
    path = drawn_clips.write(tmp_path / "a.mp4", ((time, frame(("cat", time * 37 % 170, 70))) for time in range(300)))
    result = on(path, 'video.most(lambda f: f.count("cat") + f.count("dog"))')
    assert (result.value, result.details["video"]["looked"] >= 299, len(result.steps)) == (1, True, 3)


def test_an_animation_is_not_judged_by_its_first_frame(engine, models, tmp_path):
    frame().save(tmp_path / "a.gif", append_images=[frame(("cat", 50, 50)), frame()], duration=[300, 100, 300])
    models.plans["Is there a cat?"] = 'exists("cat")'
    result = engine.perform(Request("Is there a cat?", [str(tmp_path / "a.gif")]))
    assert (result.answer, result.times) == ("yes", [[0.3, 0.4]])


def test_a_hand_written_program_for_photos_runs_on_frames(on, visits):
    counting = program("total = 0", 'for cat in scene.find("cat"):', "    total += 1", "return total")
    assert on(visits, counting).value == 2
    columns = program('return {"cats": scene.count("cat"), "dog": scene.exists("dog"), "man": scene.exists("person")}')
    assert on(visits, columns).value == {"cats": 2, "dog": True, "man": False}


def test_locate_gives_a_box_and_its_frame(engine, models, visits):
    models.plans["the left cat"] = 'find("cat").at("left").one()'
    result = engine.perform(Request("the left cat", [visits], "locate"))
    assert result.boxes[0] == pytest.approx([20, 70, 40, 100], abs=2)
    assert 9 <= result.details["video"]["main_frame"] < 11
    assert len(engine.perform(Request("cats", [visits], "locate_all")).boxes) == 2


def test_vipergpt_s_programs_run_unchanged(on, visits, models):
    models.complete = lambda messages, max_tokens: "A cat."
    source = """def execute_command(video, possible_answers, question) -> [str, dict]:
    video_segment = VideoSegment(video)
    for index, frame in enumerate(video_segment.frame_iterator()):
        if frame.exists("dog"):
            break
    later = video_segment.trim(index + 3, video_segment.end)
    info = {"first": index, "frames": later.num_frames, "start": later.start}
    info["cats"] = len(later.frame_from_index(0).find("cat"))
    print(info, ImagePatch(video_segment, -1).exists("cat"), question)
    return video_segment.select_answer(info, question, possible_answers), info
"""
    result = on(visits, source, question="Who comes next?", options={"choices": ["a bird", "a cat"]})
    assert result.answer == "a cat"
    assert result.details["printed"] == "{'first': 4, 'frames': 13, 'start': 7, 'cats': 1} False Who comes next?\n"


def test_the_vlm_is_not_asked_for_the_time_of_what_never_happens(engine, models, visits):
    models.plans["When does someone come?"] = f"{PERSON}.first()"
    result = engine.perform(Request("When does someone come?", [visits]))
    assert (result.error_kind, models.prompts) == ("not_found", [])


def test_the_vlm_gets_the_frame_that_shows_the_subject_or_else_several(engine, models, visits):
    models.vlm_answer = ("sitting", 0.9)
    about_the_cat = engine.perform(Request("What is the cat doing?", [visits]))
    assert about_the_cat.source == "vlm"
    assert [6 <= time < 12 for time in about_the_cat.details["video"]["frames"]] == [True]
    assert len(engine.perform(Request("What happens?", [visits])).details["video"]["frames"]) == 4


def test_the_vlm_gets_the_moment_at_which_a_program_failed(engine, models, visits):
    models.plans["What colour is it at 0:02?"] = 'video.at(2).the("person").color()'
    result = engine.perform(Request("What colour is it at 0:02?", [visits]))
    assert (result.source, result.details["video"]["frames"]) == ("vlm", [2])


def test_a_cut_off_file_gives_a_yes_but_never_a_no(on, visits, tmp_path):
    with open(visits, "rb") as whole:
        data = whole.read()
    (cut := tmp_path / "cut.mp4").write_bytes(data[: len(data) * 2 // 3])
    seen = on(str(cut), 'exists("dog")')
    assert seen.value is True
    assert "of 20.0 s" in seen.details["video"]["shortfall"]
    for written in ('exists("person")', 'not exists("person")', 'count("person")', 'video.at(19).exists("dog")'):
        assert "cut off after" in on(str(cut), written).error["message"]


@pytest.mark.parametrize(
    ("written", "kind", "words"),
    [
        ('video.at(30).exists("dog")', "not_found", "lasts 20.0 s"),
        ('video.tracks("person").one().first()', "not_found", "no person"),
        ('video.most(lambda f: "many")', "program", "must give a number"),
        ('len(video.tracks("dog").going("lift"))', "refused", "did you mean 'left'"),
    ],
)
def test_what_cannot_be_answered_says_why(on, visits, written, kind, words):
    error = on(visits, written).error
    assert error["kind"] == kind
    assert words in error["message"]


def test_a_video_s_program_needs_one_video(on, engine, visits, photo):
    assert "written for a video" in on(photo, f"{DOG}.ever()").error["message"]
    assert "a scene by itself" in engine.perform(Request("Any dog?", [visits, photo])).error["message"]


def test_a_track_survives_being_hidden_but_not_leaving(on, tmp_path):
    def blocks(time):
        behind_a_wall = [("dog", 10 + 15 * time, 10)] * (not 3.5 < time < 7.2)
        return behind_a_wall + [("cat", 100 + 40 * (time % 5), 70)] * (time % 5 < 2.2)

    path = drawn_clips.clip(tmp_path / "a.mp4", 10, blocks)
    assert on(path, '[len(video.tracks("dog")), len(video.tracks("cat"))]').value == [1, 2]


def test_a_turning_camera_moves_nothing(on, tmp_path):
    still = frame(("cat", 150, 40))
    path = drawn_clips.write(tmp_path / "a.mp4", ((n / 10, ImageChops.offset(still, -2 * n, 0)) for n in range(60)))
    assert on(path, '[len(video.tracks("cat")), len(video.tracks("cat").moving())]').value == [1, 0]


def test_a_long_search_reports_its_progress_and_can_be_stopped(engine, visits):
    def listener(progress):
        if progress.unit == "s" and (progress.message, progress.total) == ("Watching", 20) and progress.done > 5:
            raise KeyboardInterrupt

    request = Request(images=[visits], program=program('return scene.count("cat")'))
    with pytest.raises(KeyboardInterrupt):
        engine.perform(request, listener)
    assert engine.perform(request).value == 2
