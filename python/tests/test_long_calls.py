import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

import emberlife as el

NOISE = np.random.default_rng(1).random((4, 256, 256)) < 0.4


@pytest.fixture
def ctrl_c_raises():
    """A shell starts a background job with Ctrl+C ignored, and there the call would never end."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("ctrl_c_raises")
@pytest.mark.parametrize(
    "call",
    [
        lambda: el.search(10**12),
        lambda: el.evolve(NOISE, 10**12, rule="B34/S34"),
        lambda: el.Pattern.from_array(NOISE[0], "B34/S34", "wrap")[10**12],
        lambda: el.Pattern.from_array(NOISE[0], "B34/S34", "wrap").census(10**12),
    ],
)
def test_ctrl_c_stops_a_call_and_leaves_everything_usable(call):
    # The timer's thread can run only if the call has let go of the interpreter.
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        call()
    assert el.Pattern("r-pentomino")[1103].population == 116


def test_progress_is_told_a_share_and_may_raise():
    def refuse(share):
        raise LookupError(share)

    with pytest.raises(LookupError) as raised:
        el.search(10**9, progress=refuse)
    assert 0 <= raised.value.args[0] < 1


def population_later(pattern):
    return pattern[3000].population


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_process_works_after_its_parent_has_used_threads():
    soups = [el.Pattern.soup(600, seed) for seed in range(2)]
    expected = [population_later(soup) for soup in soups]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(population_later, soups).get(120) == expected


def test_a_search_finds_the_same_on_any_executor():
    from distributed import Client

    def search(**more):
        return el.search(700, "B38/S23", symmetry="C2_4", root="k_test", seed=5, **more)

    expected = search()
    assert expected.soups == 700
    with ThreadPoolExecutor(2) as threads:
        assert search(executor=threads) == expected
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as processes:
        assert search(executor=processes) == expected
    cluster = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with Client(host="127.0.0.1", **cluster) as client:
        assert search(executor=client.get_executor()) == expected


def test_hauls_add_up_and_name_soups_that_open():
    haul = el.search(30, seed=0) + el.search(20, seed=30)
    assert haul == el.search(50, seed=0)
    assert el.Pattern.soup(16, haul.longest[0].seed).census().settled == haul.longest[0].lifespan
