"""Finding, replacing and combining parts. The Rust tests check each against a plain version."""

from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import emberlife as el
from emberlife.pattern import TRANSFORMS

GOLLY = Path("/usr/share/golly/Patterns")
BLOCK = el.Pattern("2o$2o!")
GLIDER = el.Pattern("bo$2bo$3o!")

# Two Snarks that differ only in their largest still life, and so reflect a glider alike.
OTHER_PARTS = "17b2o$8b2o7bo$8b2o5bobo$15b2o7$5b2o$6bo$3b3o$3bo!"
SNARK = el.Pattern(
    "9b2o$8bobo$2b2o4bo$o2bo2b2ob4o$2obobobobo2bo$3bobobobo$3bobob2o$4bo2$" + OTHER_PARTS
)
VARIANT = el.Pattern(
    "6b2o3b2o$4b3obo2b2o$3bo4bo$3bo2b2ob4o$2b2obobobo2bo$3bobobobo$3bobob2o$4bo2$" + OTHER_PARTS
)


def from_golly(name):
    if not GOLLY.exists():
        pytest.skip("Golly's patterns are not installed")
    return el.Pattern(GOLLY / name)


def test_every_snark_of_a_demonoid_is_replaced():
    machine = from_golly("HashLife/demonoid-c512-hashlife-friendly.mc.gz")
    # python-lifelib 2.5.6 finds as many.
    assert len(machine.matches(SNARK, turned=True)) == 6
    before = machine.count_matches(VARIANT, turned=True)
    changed = machine.replace(SNARK, VARIANT, turned=True)
    assert changed.matches(SNARK, turned=True) == []
    assert changed.count_matches(VARIANT, turned=True) == before + 6
    assert changed.population == machine.population + 6 * (VARIANT.population - SNARK.population)


def test_a_gun_fires_as_before_with_its_snarks_replaced():
    gun = from_golly("Life/Guns/p59-gun-with-Snark-reflectors.rle")
    changed = gun.replace(VARIANT, SNARK, turned=True)
    assert changed != gun
    assert changed[5900].replace(SNARK, VARIANT, turned=True) == gun[5900]


def test_a_trillion_snarks_are_counted_and_replaced():
    def field_of(part):
        turned = [part.transform(name) for name in TRANSFORMS]
        field = el.Pattern.union(one.shift(64 * index, 0) for index, one in enumerate(turned))
        for doubling in range(20):
            apart = 512 << doubling
            field = el.Pattern.from_cells(
                [(0, 0), (apart, 0), (0, apart), (apart, apart)]
            ).convolve(field)
        return field

    field = field_of(SNARK)
    assert field.count_matches(SNARK) == 2**40
    assert field.count_matches(SNARK, turned=True) == 2**43
    assert field.replace(SNARK, VARIANT, turned=True) == field_of(VARIANT)
    for listing in [lambda: field.matches(SNARK), field.components, field.coords]:
        with pytest.raises(el.InputError, match="crop"):
            listing()


def test_a_halo_must_be_dead_and_links_components():
    pair = BLOCK + BLOCK.shift(3, 0)
    assert pair.matches(BLOCK) == pair.components() == [BLOCK, BLOCK.shift(3, 0)]
    assert pair.matches(BLOCK, halo=2) == []
    assert pair.components(halo=2) == [pair]
    assert len(el.Pattern("3o$3o!").matches(BLOCK, halo=0)) == 2


@pytest.mark.parametrize("rule", ["B3/S23", "B3/S23:T40,40"])
def test_a_ship_is_found_in_any_phase_and_orientation(rule):
    glider = el.Pattern(GLIDER, rule)
    for generations in range(70, 86):
        ship = glider.transform("flip_x")[generations]
        assert ship.matches(GLIDER, turned=True, phases=True) == [ship]
        assert ship.matches(glider, turned=True, phases=True) == [ship]
        assert ship.matches(GLIDER, phases=True) == []


@pytest.mark.parametrize("rule", ["B3/S23", "B3/S23:T24,24", "B3/S23:K24*,24", "B3/S23:P24,24"])
def test_objects_are_what_the_census_counts(rule):
    for seed in range(8):
        soup = el.Pattern.soup(16, seed, rule=rule)
        census = soup.census()
        objects = soup.objects()
        assert len(objects) == sum(kind.count for kind in census.objects)
        assert sum(objects, soup - soup) == soup[census.settled]
        if rule == "B3/S23":
            codes = Counter(one.identify().apgcode for one in objects)
            assert codes == {kind.apgcode: kind.count for kind in census.objects}


def test_a_canonical_digest_is_one_key_for_every_position_and_orientation():
    keys = {SNARK.transform(name).shift(7, -900).canonical().digest() for name in TRANSFORMS}
    assert keys == {SNARK.canonical().digest()} != {VARIANT.canonical().digest()}
    assert SNARK.digest() != SNARK.shift(1, 0).digest()


def test_a_layer_has_the_cells_in_some_states():
    marked = el.Pattern("x = 6, y = 1, rule = LifeHistory\nABCDEF!")
    x, y, *_ = marked.bounds
    assert marked.layer(1, 3, 5) == el.Pattern("obobo!").shift(x, y)


def test_coords_and_union_take_a_pattern_apart_and_put_it_together():
    soup = el.Pattern.soup(200, 1, density=0.1)
    assert soup.coords().dtype == np.int64
    assert soup.coords().tolist() == [[x, y] for x, y, _ in soup.cells()]
    assert el.Pattern.from_cells(soup.coords()) == soup
    assert el.Pattern().coords().shape == (0, 2)
    first, *others = soup.components()
    assert el.Pattern.union([first, *others]) == first.union(others) == soup
    assert el.Pattern.union([]) == el.Pattern()


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: GLIDER.matches("glider"), "is a Pattern, not str"),
        (lambda: GLIDER.matches(el.Pattern(), phases=True), "has no cells"),
        (lambda: GLIDER.matches(BLOCK, halo=-1), "halo must be from 0"),
        (lambda: GLIDER.matches(el.Pattern("r-pentomino"), phases=True), "does not come back"),
        (lambda: GLIDER.matches(el.Pattern("2o$o!"), phases=True), "does not come back"),
        (lambda: GLIDER.replace(BLOCK, None), "the new part is a Pattern"),
        (lambda: GLIDER.layer(), "name the states"),
        (lambda: GLIDER.layer(2), "no state 2"),
        (lambda: el.Pattern.union([GLIDER, 3]), "a part is a Pattern, not int"),
    ],
)
def test_bad_arguments_get_advice(call, advice):
    with pytest.raises(el.InputError, match=advice):
        call()
