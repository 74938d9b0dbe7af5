"""Python does not play a LifeViewer script, but neither does it lose or misplace one."""

import subprocess
import sys

import pytest

import emberlife as el

PASTING = "#C [[ PASTET 2 PASTE 2o$2o! 30 0 ]]\nx = 3, y = 1, rule = B3/S23\n3o!\n"
BLOCK = el.Pattern("2o$2o!")

pytestmark = pytest.mark.filterwarnings("ignore:its LifeViewer script")


def run(source, generations, output):
    command = [sys.executable, "-m", "emberlife", "run", source, "-g", str(generations)]
    subprocess.run([*command, "-o", output], check=True, capture_output=True)
    return el.Pattern(output)


def test_a_script_that_would_change_cells_is_named():
    with pytest.warns(UserWarning, match="changes cells"):
        el.Pattern(PASTING)


@pytest.mark.parametrize("name", ["moved.rle", "moved.ember"])
def test_a_script_goes_with_a_shifted_pattern(name):
    el.Pattern(PASTING).shift(5, -7).save(name)
    assert run(name, 4, "later.rle").find(BLOCK) == [(35, -7)]


def test_a_save_opens_with_the_cells_that_were_pasted():
    el.Pattern(PASTING).save("start.rle")
    assert run("start.rle", 4, "later.ember").find(BLOCK) == [(30, 0)]
