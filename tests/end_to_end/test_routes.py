from PIL import Image


def test_directions_that_are_given_can_be_followed_and_drawn(seewhy, samples):
    office = samples / "office.txt"
    directions = seewhy("route", "give", office, "--start", "8,2,north", "--goal", "3,2").stdout
    assert seewhy("route", "follow", office, directions, "--start", "8,2,180", "--save", "way.png").stdout == "3,2\n"
    assert min(Image.open("way.png").size) > 500
    steps = seewhy.json("route", "follow", office, directions, "--start", "8,2")["steps"]
    assert steps[-1]["here"] == ["sofa"]
    shown = seewhy("route", "follow", office, "Walk to the lift.", "--start", "0,0,90", "--explain").stdout
    assert 'until("lift")' in shown and "7,0 → 8,0" in shown


def test_failures_have_their_own_statuses(seewhy, samples):
    follow = ("route", "follow", samples / "office.txt", "Walk to the piano.")
    assert seewhy.json(*follow, "--start", "0,0,90", status=1)["error"]["kind"] == "route"
    assert "--start takes whole numbers" in seewhy(*follow, "--start", "0.5,0", status=2).stderr
