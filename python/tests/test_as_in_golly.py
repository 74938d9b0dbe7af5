"""The calls of `emberlife.golly` give what Golly 5 gives, also where its help is silent."""

from pathlib import Path

import pytest

import emberlife as el
from emberlife import golly as g

GLIDER = [1, 0, 2, 1, 0, 2, 1, 2, 2, 2]


def world():
    return g.getcells(g.getrect())


def test_a_loaded_file_starts_at_the_origin():
    Path("far.rle").write_text("#CXRLE Pos=-40,17\nx = 3, y = 1, rule = B3/S23\n3o!\n")
    assert g.load("far.rle") == [0, 0, 1, 0, 2, 0]
    g.setrule("B3/S23:T8,8")
    g.store([-4, -4, 3, 3], "corners.rle")
    assert g.load("corners.rle") == [0, 0, 7, 7]


def test_a_hash_is_gollys_number():
    g.putcells(GLIDER, 7, -3)
    assert g.hash(g.getrect()) == -1009722861
    assert g.hash([50, 50, 1, 1]) == 31415962
    g.setrule("LifeHistory")
    assert g.hash(g.getrect()) != -1009722861


def test_a_script_can_poll_for_events_but_not_make_them_up():
    assert (g.getevent(), g.getevent(False), g.getkey(), g.getxy()) == ("", "", "", "")
    g.doevent(g.getevent())
    with pytest.raises(el.Error, match="key a ctrl"):
        g.doevent("key a ctrl")


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("o.o!", [0, 0, 1, 2, 0, 1, 0]),
        ("2xo!", [0, 0, 1, 1, 0, 1, 2, 0, 1]),
        ("yO2$B", [0, 0, 255, 0, 2, 2, 0]),
        ("\n  o\n  2bo$\n", [0, 0, 3, 0]),
        ("o3zo!o", [0, 0, 1, 0]),
        ("o3", [0, 0]),
        ("", []),
        ("\n.*\n\n*\n", [1, 0, 0, 1]),
    ],
)
def test_parse_reads_what_golly_reads(text, cells):
    assert g.parse(text) == cells


@pytest.mark.parametrize("where", [0, 1])
def test_advance_clips_in_every_generation(where):
    selection = [-3, -3, 6, 7]
    inside = (slice(-3, 3), slice(-3, 4))
    for seed in range(3):
        start = el.Pattern.soup(16, seed)
        resting = start[inside] if where else start - start[inside]
        moving = start - resting
        for _ in range(9):
            moving = moving[1] - moving[1][inside] if where else moving[1][inside]
        g.new("")
        g.putcells([number for x, y, _ in start.cells() for number in (x, y)])
        g.select(selection)
        g.advance(where, 9)
        assert world() == [number for x, y, _ in (resting + moving).cells() for number in (x, y)]
        assert g.getgen() == "0"


def test_setgen_moves_the_start_unless_the_world_has_run_past_it():
    g.putcells(GLIDER)
    g.run(4)
    g.setgen("0")
    g.reset()
    moved = g.transform(GLIDER, 1, 1)
    assert world() == moved
    g.setgen("2^7")
    g.run(4)
    g.setgen("+1,000")
    g.reset()
    assert (g.getgen(), world()) == ("128", moved)


def test_reset_brings_back_the_rule_the_selection_and_the_step():
    g.putcells(GLIDER)
    g.select([0, 0, 3, 3])
    g.run(1)
    g.setrule("/2/3")
    g.select([])
    g.setstep(2)
    g.reset()
    assert (g.getrule(), g.getalgo(), g.getstep()) == ("B3/S23", "QuickLife", 0)
    assert (g.getselrect(), world()) == ([0, 0, 3, 3], GLIDER)


def test_an_empty_world_does_not_run():
    g.run(5)
    g.step()
    g.putcells([0, 0])
    g.run(-1)
    assert g.getgen() == "0"


@pytest.mark.parametrize(
    ("mode", "old", "new", "result"),
    [("not", 0, 1, 4), ("not", 2, 5, 0), ("not", 2, 0, 5), ("xor", 4, 2, 4), ("xor", 1, 2, 3)],
)
def test_putcells_combines_states_as_golly_does(mode, old, new, result):
    g.setrule("345/2/6")
    g.setcell(0, 0, old)
    g.putcells([0, 0, new], 0, 0, 1, 0, 0, 1, mode)
    assert g.getcell(0, 0) == result


def test_a_list_without_states_clears_with_not_and_cannot_toggle_a_higher_state():
    g.setrule("345/2/6")
    g.putcells([0, 0, 2, 1, 0, 2, 0])
    g.putcells([0, 0], 0, 0, 1, 0, 0, 1, "not")
    assert world() == [1, 0, 2]
    with pytest.raises(RuntimeError, match="state"):
        g.putcells([1, 0], 0, 0, 1, 0, 0, 1, "xor")


def test_the_algorithm_and_the_rule_follow_each_other():
    for rule, algorithm in [("Bosco", "Larger than Life"), ("WireWorld", "RuleLoader")]:
        g.setrule(rule)
        assert g.getalgo() == algorithm
    g.setrule("LifeHistory:T20,20")
    g.putcells([0, 0, 2, 1, 0, 3, 0])
    assert (g.getalgo(), g.getbase()) == ("Super", 8)
    g.setalgo("HashLife")
    assert (g.getrule(), world()) == ("B3/S23:T20,20", [0, 0, 1, 0])
    g.setstep(3)
    g.setalgo("HashLife")
    assert g.getstep() == 3
    g.setbase(2)
    g.addlayer()
    assert (g.getalgo(), g.getbase()) == ("HashLife", 8)


def test_the_step_has_gollys_limits():
    g.setstep(20)
    assert g.getstep() == 13
    g.setbase(20_000)
    assert g.getstep() == 1
    g.setstep(-9)
    assert g.getstep() == -4


def test_a_selection_stays_within_the_grid():
    g.select([-20, 0, 40, 1])
    g.setrule("B3/S23:P10,4")
    assert g.getselrect() == [-5, 0, 10, 1]
    g.setcell(4, 0, 1)
    g.rotate(0)
    assert (g.getselrect(), world()) == ([-5, 0, 10, 1], [4, 0])
    for call in (g.select, g.getcells, g.hash):
        with pytest.raises(RuntimeError, match="outside the grid"):
            call([0, 0, 6, 1])


def test_the_clipboard_has_gollys_text_and_a_paste_is_cut_to_the_grid():
    g.setrule("B3/S23:T10,10")
    g.putcells(GLIDER)
    g.select([-1, -1, 5, 5])
    g.cut()
    assert g.getclipstr() == "x = 5, y = 5, rule = B3/S23:T10,10\n$2bo$3bo$b3o!\n"
    g.paste(2, 0, "or")
    assert world() == [4, 1, 3, 3, 4, 3]


def test_the_clipboard_keeps_its_own_states_and_margins():
    g.setclipstr("x = 3, y = 1, rule = LifeHistory\n.BA!")
    assert g.getclip() == [3, 1, 1, 0, 2, 2, 0, 1, 0]
    g.paste(0, 0, "copy")
    assert world() == [1, 0, 2, 0]
    g.setclipstr("....\n.*..\n....\n")
    assert g.getclip() == [4, 3, 1, 1]


def test_a_long_range_rule_is_filled_with_live_cells_alone():
    g.setrule("R2,C5,M1,S3..5,B3..4,NM")
    g.select([0, 0, 9, 9])
    g.randfill(100)
    assert world()[2::3] == [1] * 81


def test_layers_are_copied_moved_and_named():
    g.putcells(GLIDER)
    g.setstep(1)
    g.step()
    g.duplicate()
    g.reset()
    assert (g.getstep(), world()) == (1, GLIDER)
    g.movelayer(0, 0)
    g.save("copy.rle", "rle")
    g.setname("")
    assert (g.getlayer(), g.getname(), Path(g.getpath()).name) == (1, "copy.rle", "copy.rle")


def test_a_files_comments_outlast_edits():
    Path("noted.rle").write_text("#N Pair\n#C Two cells\nx = 2, y = 1\n2o!")
    g.open("noted.rle")
    g.setrule("B36/S23")
    assert g.getinfo() == "#N Pair\n#C Two cells\n"


def test_a_rule_is_found_in_the_folder_that_a_script_names():
    Path("own").mkdir()
    table = "n_states:3\nneighborhood:Moore\nsymmetries:none\n1,0,0,0,0,0,0,0,0,2\n"
    Path("own/Lasting.rule").write_text(f"@RULE Lasting\n@TABLE\n{table}")
    g.open("own/Lasting.rule")
    assert g.getrule() == "Lasting"
    g.setrule("")
    g.setdir("rules", "own")
    g.setrule("Lasting")
    assert g.numstates() == 3


def test_the_view_options_and_colours_give_back_what_was_set():
    g.putcells([0, 0, 199, 9])
    assert not g.visrect(g.getrect())
    g.fit()
    assert (g.getpos(), g.getmag(), g.visrect(g.getrect())) == (("100", "5"), 2, 1)
    assert (g.setoption("boldspacing", 0), g.getoption("boldspacing")) == (10, 2)
    g.setcolors([1, 10, 20, 30])
    assert g.getcolors(1) == [1, 10, 20, 30]
    for call in (g.getoption, g.getcolor, g.setcursor):
        with pytest.raises(RuntimeError, match="misspelt"):
            call("misspelt")
