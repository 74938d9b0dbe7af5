"""Moving, turning, splitting and finding do not depend on where a torus has its seams."""

import random

import numpy as np
import pytest

import emberlife as el
from emberlife.pattern import TRANSFORMS

GRIDS = ["T20,14", "T21+5,14", "T20,15-4", "T0,14", "T300,0"]


def on(grid, name="glider"):
    return el.Pattern(name, rule=f"B3/S23:{grid}")


@pytest.mark.parametrize("grid", GRIDS)
def test_a_shift_ends_where_a_glider_flies_to(grid):
    glider = on(grid)
    for steps in (6, 9, 23, 149):
        flown = glider[4 * steps]
        assert glider.shift(steps, steps) == flown
        assert flown.shift(-steps, -steps) == glider


@pytest.mark.parametrize("grid", GRIDS)
def test_a_part_is_found_across_the_seams(grid):
    glider = on(grid)
    for steps in range(140, 165):
        world = glider.shift(steps, steps)
        for part, plane in [(glider, el.Pattern("glider")), (world, world)]:
            [(dx, dy)] = world.find(plane)
            assert part.shift(dx, dy) == world
        assert len(glider.find(world)) == 1
        # This cell is in the glider's box.
        x, y, *_ = glider.bounds
        spoilt = glider + el.Pattern.from_cells([(x, y)])
        assert spoilt.shift(steps, steps).find(glider) == []


def test_a_full_torus_rolls_as_its_array_does():
    rng = random.Random(1)
    array = np.random.default_rng(1).integers(0, 4, (131, 150))
    pattern = el.Pattern.from_array(array, "345/2/4", "wrap")
    for reach in (9, 999, 2**59):
        dx, dy = rng.randrange(-reach, reach), rng.randrange(-reach, reach)
        rolled = np.roll(array, (dy % 131, dx % 150), (0, 1))
        assert (pattern.shift(dx, dy).to_array() == rolled).all()


def test_a_turn_wraps_and_commutes_with_time():
    soup = el.Pattern.soup(16, 3, rule="B3/S23:T16,16")
    for name in TRANSFORMS:
        assert soup.transform(name).population == soup.population
        assert soup.transform(name)[9] == soup[9].transform(name)


def test_a_move_that_the_grid_cannot_make_is_refused():
    with pytest.raises(el.InputError, match="torn apart"):
        on("T40,14", "block").shift(0, 6).transform("rcw")
    for grid in ("P20,14", "K20*,14"):
        with pytest.raises(el.InputError, match="do not fit"):
            on(grid).shift(20, 0)
    with pytest.raises(el.InputError, match="do not fit"):
        on("T0,14").shift(2**60, 0)


@pytest.mark.parametrize("grid", GRIDS)
def test_components_are_followed_across_joined_edges(grid):
    start = on(grid)
    for steps in range(140, 165):
        glider = start.shift(steps, steps)
        assert glider.components() == [glider]


def test_components_are_followed_across_a_twisted_edge():
    ends = [(-9, -7), (8, 6)]
    assert len(el.Pattern.from_cells(ends, "B3/S23:K20*,14").components()) == 1
    assert len(el.Pattern.from_cells(ends, "B3/S23:T20,14").components()) == 2


def test_an_array_is_centred_on_its_grid_as_the_manual_says():
    array = np.random.default_rng(2).integers(0, 2, (5, 8))
    pattern = el.Pattern.from_array(array, edges="wrap")
    assert all(pattern[x - 8 // 2, y - 5 // 2] == state for (y, x), state in np.ndenumerate(array))
    assert "x - width // 2" in el.Pattern.from_array.__doc__
