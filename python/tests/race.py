"""Times the package against python-lifelib, NumPy and numba. Install them, and run this file.

Given Macrocell files of Life machines, it races only the calls that find and combine parts: on the
ash of small soups, and then on each machine.
"""

import subprocess
import sys
import time
from functools import partial

import lifelib
import numba
import numpy as np

import emberlife as el
from emberlife.pattern import TRANSFORMS

GLIDER = "bo$2bo$3o!"
SNARK = (
    "9b2o$8bobo$2b2o4bo$o2bo2b2ob4o$2obobobobo2bo$3bobobobo$3bobob2o$4bo2$17b2o$8b2o7bo$8b2o5bobo$"
    "15b2o7$5b2o$6bo$3b3o$3bo!"
)
BLOCK = "2o$2o!"
# lifelib takes a halo as a pattern, which it centres.
HALOS = {1: "3o$3o$3o!", 2: "5o$5o$5o$5o$5o!"}
# lifelib takes minutes to list the components of a machine with more cells than this.
MOST_TAKEN_APART = 150_000
COLLISIONS = [(turn % 4, 12 + turn // 4 % 25, turn // 100 % 20 - 10) for turn in range(10_000)]
BATCHES = [
    ((100_000, 8, 8), 1),
    ((10_000, 32, 32), 1),
    ((10_000, 32, 32), 10),
    ((10_000, 32, 32), 1000),
    ((32, 32), 1),
    ((4096, 4096), 1),
    ((40, 200, 300), 300),
]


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


def evolve_with_four_rolls(tori, generations):
    for _ in range(generations):
        rows = tori + np.roll(tori, 1, -2) + np.roll(tori, -1, -2)
        near = rows + np.roll(rows, 1, -1) + np.roll(rows, -1, -1)
        tori = ((near == 3) | (near == 4) & (tori == 1)).view(np.uint8)
    return tori


def trajectories_with_four_rolls(tori, generations):
    frames = [tori]
    for _ in range(generations):
        frames.append(evolve_with_four_rolls(frames[-1], 1))
    return np.stack(frames, axis=1)


@numba.njit(parallel=True)
def evolve_with_numba(tori, generations):
    """Keeps each row, of up to 32 cells, in one word."""
    count, height, width = tori.shape
    ends = np.empty_like(tori)
    mask = (1 << width) - 1
    for board in numba.prange(count):
        rows = np.zeros(height + 2, np.int64)
        low, high = np.empty_like(rows), np.empty_like(rows)
        for y in range(height):
            for x in range(width):
                rows[y + 1] |= np.int64(tori[board, y, x]) << x
        for _ in range(generations):
            rows[0], rows[-1] = rows[-2], rows[1]
            for y in range(height + 2):
                west = (rows[y] << 1 | rows[y] >> (width - 1)) & mask
                east = (rows[y] >> 1 | rows[y] << (width - 1)) & mask
                low[y] = west ^ rows[y] ^ east
                high[y] = west & east | rows[y] & (west ^ east)
            for y in range(height):
                ones = low[y] ^ low[y + 1] ^ low[y + 2]
                carry = low[y] & low[y + 1] | low[y + 2] & (low[y] ^ low[y + 1])
                twos = high[y] ^ high[y + 1] ^ high[y + 2]
                fours = high[y] & high[y + 1] | high[y + 2] & (high[y] ^ high[y + 1])
                is_three = ones & (twos ^ carry) & ~fours
                is_four = ~ones & ~(twos ^ carry) & (fours ^ twos & carry)
                rows[y + 1] = is_three | is_four & rows[y + 1]
        for y in range(height):
            for x in range(width):
                ends[board, y, x] = rows[y + 1] >> x & 1
    return ends


def best_time(work):
    """The least time of as many calls as fit in a third of a second, and their result."""
    best, result = timed(work)
    for _ in range(int(0.3 / best)):
        best = min(best, timed(work)[0])
    return best, result


def race(name, ours, theirs):
    (our_time, our_result), (their_time, their_result) = best_time(ours), best_time(theirs)
    assert np.array_equal(our_result, their_result), f"{name}: the results differ"
    print(f"{name}: {our_time:.6f} s against {their_time:.6f} s, {their_time / our_time:.1f}")


def soups(*shape):
    return (np.random.default_rng(1).random(shape) < 0.4).view(np.uint8)


def race_boards():
    evolve_with_numba(soups(1, 8, 8), 1)
    for shape, generations in BATCHES:
        tori = soups(*shape)
        ours = partial(el.evolve, tori, generations)
        name = f"{shape} for {generations}"
        race(f"{name}, NumPy", ours, partial(evolve_with_four_rolls, tori, generations))
        if len(shape) == 3 and shape[-1] <= 32:
            race(f"{name}, numba", ours, partial(evolve_with_numba, tori, generations))
    tori = soups(1000, 25, 25)
    theirs = partial(trajectories_with_four_rolls, tori, 50)
    race("Trajectories, NumPy", partial(el.evolve, tori, 50, every=1), theirs)


def our_calls(part):
    """Each call takes a pattern and its components, which only `union` uses."""
    part, glider = el.Pattern(part), el.Pattern(GLIDER)
    return {
        "matches": lambda p, _: len(p.matches(part)),
        "matches, turned": lambda p, _: len(p.matches(part, turned=True)),
        "replace, turned": lambda p, _: p.replace(part, glider, turned=True).population,
        "convolve": lambda p, _: p.convolve(glider).population,
        "components": lambda p, _: len(p.components(halo=2)),
        "union": lambda _, parts: el.Pattern.union(parts).population,
        "coords": lambda p, _: len(p.coords()),
        "digest": lambda p, _: p.digest() > 0,
        "canonical": lambda p, _: p.canonical().digest() > 0,
    }


def lifelibs_calls(tree, part):
    """The nearest that lifelib has to each of `our_calls`."""
    turns = ["identity"] if part == BLOCK else list(TRANSFORMS)
    part, glider = tree.pattern(part), tree.pattern(GLIDER)

    def count(p, turns):
        return sum(p.match(part(turn), halo=HALOS[1]).population for turn in turns)

    def replace(p):
        return p.replace(part, glider, halo=HALOS[1], orientations=turns)

    return {
        "matches": lambda p, _: count(p, ["identity"]),
        "matches, turned": lambda p, _: count(p, turns),
        "replace, turned": lambda p, _: replace(p).population,
        "convolve": lambda p, _: p.convolve(glider).population,
        "components": lambda p, _: len(p.components(halo=HALOS[2])),
        "union": lambda _, parts: sum(parts[1:], parts[0]).population,
        "coords": lambda p, _: len(p.coords()),
        "digest": lambda p, _: p.digest() != 0,
        "canonical": lambda p, _: p.octodigest() != 0,
    }


def processor_time(call, patterns, parts):
    started = time.process_time()
    results = [call(pattern, own) for pattern, own in zip(patterns, parts, strict=True)]
    return time.process_time() - started, results


def race_parts(name, sources, part, rounds=3):
    """Races each call on some patterns, which are Macrocell files or RLE.

    lifelib remembers its answers, so it gets a new tree for each round.
    """
    session = lifelib.load_rules("b3s23")
    ours = [el.Pattern(source) for source in sources]
    is_small = max(pattern.population for pattern in ours) <= MOST_TAKEN_APART
    for call_name, our_call in our_calls(part).items():
        if call_name in ("components", "union") and not is_small:
            continue
        parts = [pattern.components() if call_name == "union" else [] for pattern in ours]
        our_times, their_times = [], []
        for _ in range(rounds):
            tree = session.lifetree(n_layers=1)
            theirs = [tree.load(it) if it.endswith(".mc") else tree.pattern(it) for it in sources]
            their_parts = [[in_lifelib(tree, piece) for piece in own] for own in parts]
            their_call = lifelibs_calls(tree, part)[call_name]
            our_time, our_results = processor_time(our_call, ours, parts)
            their_time, their_results = processor_time(their_call, theirs, their_parts)
            assert our_results == their_results, f"{name}, {call_name}: the results differ"
            our_times.append(our_time)
            their_times.append(their_time)
        best, their_best = min(our_times), min(their_times)
        figures = f"{best:.4f} s against {their_best:.4f} s, {their_best / best:.1f}"
        print(f"{name}, {call_name} ({sum(our_results)}): {figures}", flush=True)


def bare_rle(pattern):
    """The cells alone, with no header to say where they lie."""
    return "".join(line for line in pattern.rle().splitlines() if line[0] not in "#x")


def in_lifelib(tree, pattern):
    left, top, *_ = pattern.bounds
    return tree.pattern(bare_rle(pattern))(left, top)


def race_machines(paths):
    ashes = (el.Pattern.soup(16, seed)[200] for seed in range(200))
    race_parts("200 soups", [bare_rle(ash) for ash in ashes if ash], BLOCK)
    for path in paths:
        race_parts(path, [path], SNARK)


def main():
    if len(sys.argv) > 1:
        return race_machines(sys.argv[1:])
    tree = lifelib.load_rules("b3s23").lifetree()
    race("10,000 collisions", collide_with_emberlife, lambda: collide_with_lifelib(tree))
    race_boards()
    first = "import emberlife; emberlife.Pattern('glider', 'B3-k/S23-c4i')[100]"
    seconds, _ = timed(lambda: subprocess.run([sys.executable, "-c", first], check=True))
    print(f"Starting Python, importing, and a first pattern under a new rule: {seconds:.3f} s")


if __name__ == "__main__":
    main()
