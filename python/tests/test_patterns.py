import pickle
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import emberlife as el
from emberlife.pattern import TRANSFORMS

GLIDER = el.Pattern("glider")


def places(pattern):
    return {(x, y) for x, y, _ in pattern.cells()}


def test_every_kind_of_source_gives_the_same_cells():
    GLIDER.save("glider.rle")
    GLIDER.save("glider.ember")
    for source in ["glider.rle", Path("glider.ember"), GLIDER.rle(), GLIDER.rle().encode()]:
        assert el.Pattern(source) == GLIDER
    assert el.Pattern("xq4_153").identify().name == "glider"
    assert el.Pattern("3o!", rule="B36/S23:T9,9").rule == "B36/S23:T9,9"


def test_patterns_are_equal_by_cells_and_rule():
    blinker = el.Pattern("blinker")
    assert len({blinker, blinker[1], blinker[2], blinker[2**40]}) == 2
    assert blinker != el.Pattern("blinker", rule="B36/S23")
    assert (blinker[7].generation, blinker.generation) == (7, 0)


def test_a_hash_depends_on_every_cell_and_not_on_how_they_are_held():
    soup = el.Pattern.soup(200, 1)
    dead = [(x, 0) for x in range(-90, 90) if not soup[x, 0]]
    assert len({hash(soup + el.Pattern.from_cells([cell])) for cell in dead}) == len(dead) > 50
    soup.save("soup.mc")
    assert hash(el.Pattern("soup.mc")) == hash(soup)


def test_another_rule_keeps_the_live_cells_of_history():
    history = el.Pattern("glider", rule="LifeHistory")[8]
    assert el.Pattern(history, rule="B3/S23") == GLIDER[8]
    with pytest.raises(el.InputError, match="state 6"):
        el.Pattern(el.Pattern.from_cells([(0, 0, 6)], "LifeHistory"), rule="B3/S23")


def test_algebra_agrees_with_sets():
    rng = random.Random(1)
    for _ in range(30):
        one, other = (
            el.Pattern.soup(20, rng.randrange(99)).shift(rng.randrange(-9, 140), rng.randrange(9))
            for _ in range(2)
        )
        assert places(one + other) == places(one) | places(other)
        assert places(one - other) == places(one) - places(other)
        assert places(one & other) == places(one) & places(other)
        assert places(one ^ other) == places(one) ^ places(other)
        assert places(one[:50, 2:5]) == {(x, y) for x, y in places(one) if x < 50 and 2 <= y < 5}
        assert sum(one.components(), el.Pattern()) == one
        for name, (a, b, c, d) in TRANSFORMS.items():
            turned = {(a * x + b * y, c * x + d * y) for x, y in places(one)}
            assert places(one.transform(name)) == turned


def test_a_part_is_found_only_where_its_dead_cells_match_too():
    solid = el.Pattern.from_array(np.ones((5, 5))).shift(40, 0)
    assert (solid + GLIDER.shift(7, -3)).find(GLIDER) == [(7, -3)]
    assert len(el.Pattern("r-pentomino")[1103].find(el.Pattern("block"))) == 8


def step_with_numpy(cells):
    near = sum(np.roll(cells, (dy, dx), (-2, -1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1))
    return ((near == 3) | (near == 4) & (cells == 1)).astype(np.uint8)


def test_arrays_evolve_as_numpy_evolves_them():
    start = (np.random.default_rng(1).random((5, 37, 141)) < 0.4).astype(np.uint8)
    expected = start
    for _ in range(30):
        expected = step_with_numpy(expected)
    assert (el.evolve(start, 30) == expected).all()
    assert (el.evolve(start[0].T.astype(float), 30) == expected[0].T).all()
    assert (el.Pattern.from_array(start[1], edges="wrap")[30].to_array() == expected[1]).all()


@pytest.mark.parametrize(("birth", "survival"), [("03", "23"), ("0123478", "34678")])
def test_arrays_under_b0_hold_the_true_states(birth, survival):
    start = cells = np.random.default_rng(3).integers(0, 2, (20, 30))
    for generations in range(1, 4):
        near = sum(np.roll(cells, (dy, dx), (0, 1)) for dy in (-1, 0, 1) for dx in (-1, 0, 1))
        born, survives = (np.isin(near - cells, list(map(int, own))) for own in (birth, survival))
        cells = np.where(cells, survives, born).astype(int)
        assert (el.evolve(start, generations, f"B{birth}/S{survival}") == cells).all()


def test_a_wolfram_rule_fills_the_rows_below():
    rows = np.zeros((3, 5))
    rows[0, 2] = 1
    assert el.evolve(rows, 2, "W30")[-1].tolist() == [1, 1, 0, 0, 1]


@pytest.mark.parametrize("rule", ["345/2/4", "WireWorld", "LifeHistory", "Bosco", "B2/S34H"])
def test_other_families_keep_their_states_in_arrays_and_pickles(rule):
    states = el.Pattern(rule=rule)._cells.states
    array = np.random.default_rng(2).integers(0, states, (30, 40))
    pattern = el.Pattern.from_array(array, rule, edges="dead")
    assert (pattern.to_array() == array).all()
    copy = pickle.loads(pickle.dumps(pattern[3]))
    assert (copy[2], copy.generation) == (pattern[5], 3)


def test_a_huge_pattern_pickles_but_is_never_spelt_out():
    huge = el.Pattern("gosper-gun")[2**40]
    assert pickle.loads(pickle.dumps(huge)) in {huge}
    for call in (huge.to_array, huge.cells, huge.rle, huge.components):
        with pytest.raises(el.Error):
            call()
    assert huge[-100:100, -100:100].population < 200


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: el.Pattern("glidr"), "glider"),
        (lambda: el.Pattern("glider", rule="B9/S"), "B9"),
        (lambda: GLIDER[-1], "generations"),
        (lambda: GLIDER[1.5], "whole number"),
        (lambda: GLIDER.shift(2**60, 0), "coordinate limit"),
        (lambda: el.Pattern(np.ones((3, 3))), "from_array"),
        (lambda: el.Pattern.from_cells([1, 2, 3, 4]), "a cell is"),
        (lambda: GLIDER.transform("left"), "rcw"),
        (lambda: GLIDER.save("glider.doc"), ".png"),
        (lambda: el.Pattern.from_array([[0, 2]]), "state 2"),
        (lambda: el.Pattern.from_array([[0, 0.5]]), "0.5"),
        (lambda: el.evolve([[256, 1]], 1), "256"),
        (lambda: el.evolve([1, 0], 1), "shape"),
        (lambda: el.evolve(GLIDER, 4), r"p\[4\]"),
        (lambda: el.evolve([GLIDER, GLIDER], 4), r"p\[4\]"),
        (lambda: el.evolve([[0, 0, 1, 0, 0]], 2, "W30"), "top of 3 rows"),
        (lambda: el.search(1, symmetry="C3"), "symmetry"),
        (lambda: el.configure(engine="fast"), "fast"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause) as raised:
        call()
    assert isinstance(raised.value, el.Error)


def test_pictures_show_and_read_back():
    png, _ = GLIDER._repr_png_()
    assert el.Pattern(png).identify().name == "glider"
    assert GLIDER.animate(8).gif.startswith(b"GIF89a")


def test_the_package_is_also_the_program():
    command = [sys.executable, "-m", "emberlife", "identify"]
    assert b"c/4 diagonal" in subprocess.run([*command, "glider"], capture_output=True).stdout
    assert subprocess.run([*command, "glidr"], capture_output=True).returncode == 2
