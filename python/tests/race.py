"""Times the package against python-lifelib and NumPy. Install all three, and run this file."""

import subprocess
import sys
import time

import lifelib
import numpy as np

import emberlife as el

GLIDER = "bo$2bo$3o!"
COLLISIONS = [(turn % 4, 12 + turn // 4 % 25, turn // 100 % 20 - 10) for turn in range(10_000)]


def timed(work):
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def collide_with_emberlife():
    glider = el.Pattern(GLIDER)
    other = glider.transform("rcw")
    ends = ((glider + other[phase].shift(x, y))[256] for phase, x, y in COLLISIONS)
    return [end.population for end in ends if end.identify(256).kind]


def collide_with_lifelib(tree):
    glider = tree.pattern(GLIDER)
    other = glider.transform("rcw")
    ends = ((glider + other[phase](x, y))[256] for phase, x, y in COLLISIONS)
    return [end.population for end in ends if identify_with_lifelib(end)]


def identify_with_lifelib(pattern):
    return pattern.empty() or pattern.oscar(maxexp=8, verbose=False, return_apgcode=True) or True


def evolve_with_four_rolls(tori):
    for _ in range(300):
        rows = tori + np.roll(tori, 1, 1) + np.roll(tori, -1, 1)
        near = rows + np.roll(rows, 1, 2) + np.roll(rows, -1, 2)
        tori = ((near == 3) | (near == 4) & (tori == 1)).view(np.uint8)
    return tori


def evolve_with_eight_rolls(tori):
    steps = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]
    for _ in range(300):
        near = sum(np.roll(tori, step, (1, 2)) for step in steps)
        tori = ((near == 3) | (near == 2) & (tori == 1)).view(np.uint8)
    return tori


def race(name, ours, theirs):
    (our_time, our_result), (their_time, their_result) = timed(ours), timed(theirs)
    assert np.array_equal(our_result, their_result), f"{name}: the results differ"
    print(f"{name}: {our_time:.3f} s against {their_time:.3f} s, {their_time / our_time:.1f}")


def main():
    tree = lifelib.load_rules("b3s23").lifetree()
    race("10,000 collisions", collide_with_emberlife, lambda: collide_with_lifelib(tree))
    tori = (np.random.default_rng(1).random((40, 200, 300)) < 0.4).view(np.uint8)
    race("40 tori", lambda: el.evolve(tori, 300), lambda: evolve_with_eight_rolls(tori))
    race("The same, rows first", lambda: el.evolve(tori, 300), lambda: evolve_with_four_rolls(tori))
    first = "import emberlife; emberlife.Pattern('glider', 'B3-k/S23-c4i')[100]"
    seconds, _ = timed(lambda: subprocess.run([sys.executable, "-c", first], check=True))
    print(f"Starting Python, importing, and a first pattern under a new rule: {seconds:.3f} s")


if __name__ == "__main__":
    main()
