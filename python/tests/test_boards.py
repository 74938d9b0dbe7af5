import numpy as np
import pytest

import emberlife as el

LIFE = "B3/S23"
RULES = [LIFE, "B36/S23", "B2/S", "B3678/S34678", "B0123478/S01234678", "B03/S23"]


def step(board, rule, edges):
    birth, survival = ([int(count) for count in part[1:]] for part in rule.split("/"))
    height, width = board.shape
    padded = np.pad(board, 1, "wrap" if edges == "wrap" else "constant")
    near = sum(padded[y : y + height, x : x + width] for y in range(3) for x in range(3)) - board
    return np.where(board, np.isin(near, survival), np.isin(near, birth)).astype(np.uint8)


def trajectory(board, generations, rule=LIFE, edges="wrap"):
    frames = [np.asarray(board, np.uint8)]
    for _ in range(generations):
        frames.append(step(frames[-1], rule, edges))
    return np.array(frames)


def soups(seed, *shape):
    return (np.random.default_rng(seed).random(shape) < 0.4).view(np.uint8)


@pytest.mark.parametrize("seed", range(60))
def test_boards_of_any_shape_match_numpy_under_mixed_rules(seed):
    rng = np.random.default_rng(seed)
    height, width = rng.choice([1, 2, 3, 7, 8, 25, 31, 32, 33, 64, 65, 97], 2)
    edges = rng.choice(["wrap", "dead"]).item()
    boards = soups(seed, 2, 3, height, width)
    rules = rng.choice(RULES if edges == "wrap" else RULES[:4], (2, 3))
    generations = rng.integers(0, 12, (2, 3))
    ends = el.evolve(boards, generations, rules, edges)
    frames = el.evolve(boards, 11, rules, edges, every=3)
    counts = el.populations(boards, 11, rules, edges)
    for place in np.ndindex(2, 3):
        expected = trajectory(boards[place], 11, rules[place], edges)
        assert np.array_equal(ends[place], expected[generations[place]])
        assert np.array_equal(frames[place], expected[::3])
        assert np.array_equal(counts[place], expected.sum(axis=(1, 2)))


@pytest.mark.parametrize("dtype", [bool, "u1", "i1", ">u2", "i8", "f4"])
def test_strides_and_dtypes_make_no_difference(dtype):
    whole = soups(1, 6, 20, 42).astype(dtype)
    for boards in [whole, whole[::2, ::-1, 1::3], whole.T, np.broadcast_to(whole[0], (2, 20, 42))]:
        expected = np.array([trajectory(board, 5)[-1] for board in boards])
        assert np.array_equal(el.evolve(boards, 5), expected)
        out = np.empty(boards.shape[::-1], dtype).T
        assert el.evolve(boards, 5, out=out) is out
        assert np.array_equal(out, expected)
    expected = el.evolve(whole, 5)
    el.evolve(whole, 5, out=whole)
    assert np.array_equal(whole, expected)


def test_out_may_overlap_the_boards():
    boards = soups(2, 9, 10, 10)
    expected = el.evolve(boards[:-1], 3)
    el.evolve(boards[:-1], 3, out=boards[1:])
    assert np.array_equal(boards[1:], expected)


@pytest.mark.parametrize("rule", ["B3/S2-i34q", "345/2/4", "LifeHistory", "WireWorld", "Bosco"])
def test_other_families_give_what_a_pattern_gives(rule):
    boards = soups(3, 3, 37, 45)
    ends = el.evolve(boards, 9, rule)
    counts = el.populations(boards, 9, rule)
    for board, end, count in zip(boards, ends, counts, strict=True):
        pattern = el.Pattern.from_array(board, rule, edges="wrap")
        assert np.array_equal(end, pattern[9].to_array())
        assert count.tolist() == [pattern[age].population for age in range(10)]
        assert np.array_equal(count, el.populations(pattern, 9))


def test_the_r_pentomino_ends_with_116_cells():
    counts = el.populations(el.Pattern("r-pentomino"), 1103)
    assert (counts[0], counts.max(), counts.argmax(), counts[-1]) == (5, 319, 821, 116)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"generations": [1, 2]}, "shape"),
        ({"generations": [1, 2, -3]}, "generations"),
        ({"generations": 1, "rule": [LIFE, LIFE, "B9/S"]}, "9"),
        ({"generations": 1, "every": 0}, "every"),
        ({"generations": 4, "every": 2}, "out has the shape"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(options, cause):
    boards = soups(4, 3, 8, 8)
    with pytest.raises(el.Error, match=cause):
        el.evolve(boards, out=boards, **options)
    assert np.array_equal(boards, soups(4, 3, 8, 8))


def test_a_bad_state_in_the_last_board_leaves_the_others_unchanged():
    boards = soups(5, 5000, 8, 8)
    boards[-1, -1, -1] = 2
    before = boards.copy()
    with pytest.raises(el.Error, match="2"):
        el.evolve(boards, 1, out=boards)
    assert np.array_equal(boards, before)


def test_explored_ships_fly_under_their_rules():
    rules = el.explore(60, seed=1)
    assert rules == el.explore(60, seed=1)
    assert len({found.rule for found in rules}) == 60
    assert rules[0].ships
    for found in rules:
        for ship in found.ships:
            assert el.Pattern(ship.apgcode, found.rule).identify().kind == "spaceship"


@pytest.mark.parametrize(("rule", "colours"), [("Immigration", 2), ("QuadLife", 4)])
def test_life_in_colours_gives_a_birth_the_colour_that_its_parents_decide(rule, colours):
    random = np.random.default_rng(7)
    board = random.integers(1, colours + 1, (60, 60), np.uint8) * (random.random((60, 60)) < 0.35)
    expected = board * el.evolve(board > 0, 1)
    for y, x in np.argwhere(el.evolve(board > 0, 1) & (board == 0)):
        near = np.roll(board, (1 - y, 1 - x), (0, 1))[:3, :3]
        first, middle, last = sorted(near[near > 0])
        expected[y, x] = middle if middle in (first, last) else 10 - first - middle - last
    assert np.array_equal(el.evolve(board, 1, rule=rule), expected)
