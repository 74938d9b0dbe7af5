import pickle
from pathlib import Path

import emberlife as el


def test_unsettled_seeds_outlast_adding_and_pickling():
    first, second = (el.search(2, root="k_abc", seed=seed, max=2) for seed in (0, 2))
    haul = pickle.loads(pickle.dumps(second + first))
    assert [soup.seed for soup in haul.unsettled_seeds] == [0, 1, 2, 3]
    assert el.Pattern(haul.unsettled_seeds[0].soup).census(max=2).settled is None
    assert el.Haul.from_json(haul.to_json()) == haul


def test_a_haul_of_an_older_release_opens():
    haul = el.Haul.from_json((Path(__file__).parents[2] / "tests/saves/haul.json").read_text())
    assert haul.objects and haul.unsettled_seeds == ()
