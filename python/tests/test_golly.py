import subprocess
import sys
from pathlib import Path

import pytest

import emberlife as el
from emberlife import golly as g


def run(script, *arguments):
    Path("script.py").write_text(f"import golly as g\n{script}")
    command = [sys.executable, "-m", "emberlife.golly", "script.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def test_cell_lists_have_gollys_two_forms():
    assert g.parse("bo$2o!", 10, 0) == [11, 0, 10, 1, 11, 1]
    assert g.parse(".*\n**") == g.parse("bo$2o!")
    assert g.parse("A.pB!") == [0, 0, 1, 2, 0, 26, 0]
    assert g.join([1, 2], [3, 4, 5]) == [1, 2, 1, 3, 4, 5, 0]
    assert g.transform([1, 2], 5, 0, 0, -1, 1, 0) == [3, 1]
    assert g.evolve(g.parse("3o!"), 1) == [1, -1, 1, 0, 1, 1]


def test_a_world_runs_and_is_reset():
    g.open("r-pentomino")
    start = g.getcells(g.getrect())
    g.setbase(10)
    g.setstep(3)
    g.step()
    g.run(103)
    assert (g.getgen(","), g.getpop()) == ("1,103", "116")
    g.reset()
    assert (g.getgen(), g.getcells(g.getrect())) == ("0", start)


def test_a_selection_is_turned_copied_and_pasted_with_its_margins():
    g.putcells(g.parse("3o$o!"), 1, 1)
    g.select([0, 0, 6, 4])
    before = g.getcells(g.getselrect())
    g.rotate(0)
    assert (g.getselrect(), g.getrect()) == ([1, -1, 4, 6], [2, 0, 2, 3])
    g.rotate(1)
    assert g.getcells(g.getrect()) == before
    g.cut()
    assert g.empty() and g.getclip() == [6, 4, *before]
    g.paste(10, 20, "or")
    assert g.getcells(g.getrect()) == g.transform(before, 10, 20)


def test_a_rule_replaces_the_grid_and_drops_what_has_no_place():
    g.setrule("LifeHistory")
    g.putcells([0, 0, 5, 50, 0, 1, 0])
    g.setrule("B3/S23:T10,8")
    assert (g.getwidth(), g.getcells(g.getrect())) == (10, [0, 0])
    with pytest.raises(el.Error, match="outside the grid"):
        g.setcell(5, 0, 1)
    g.setrule("b36s23")
    assert g.getrule() == "B36/S23"


def test_a_script_writes_a_rule_and_its_result_carries_it():
    script = """
rule = "@RULE Lasting\\n@TABLE\\nn_states:3\\nneighborhood:Moore\\nsymmetries:none\\n"
open(g.getdir("rules") + "Lasting.rule", "w").write(rule + "1,0,0,0,0,0,0,0,0,2\\n")
g.setrule("Lasting")
g.setcell(*g.getselrect()[:2], int(g.getstring("State?")))
g.run(1)
g.show("Done")
"""
    ended = run(script, "--select", "-3,-4,1,1", "--answer", "1", "-o", "out.rle")
    assert (ended.returncode, ended.stdout) == (0, "Done\n"), ended.stderr
    Path("home/rules/Lasting.rule").unlink()
    assert el.Pattern("out.rle").cells() == [(-3, -4, 2)]


@pytest.mark.parametrize(
    ("script", "status", "cause"),
    [
        ("g.clone()", 2, "clone"),
        ("g.new('')\n1 / 0", 2, 'script.py", line 3'),
        ("g.getstring('How many?')", 2, "--answer"),
        ("g.exit('There is no selection.')", 1, "no selection"),
    ],
)
def test_a_script_that_fails_says_why(script, status, cause):
    ended = run(script, "glider", "-o", "out.rle")
    assert ended.returncode == status and cause in ended.stderr
    assert Path("out.rle").exists() == (status == 1)
