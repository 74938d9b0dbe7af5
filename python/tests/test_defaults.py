"""What is not given is as the command has it."""

import json
import subprocess
import sys

import emberlife as el


def output_of(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, check=True).stdout


def test_soups_have_the_commands_size():
    rule = "B3/S23:T0,20"
    options = ["--rule", rule, "--seed", "1", "--soups", "1", "--max", "200", "--json"]
    printed = json.loads(output_of("-m", "emberlife", "search", *options))
    assert json.loads(el.search(1, rule, seed=1, max=200).to_json()) == printed


def test_a_process_that_may_use_one_core_starts_no_threads():
    program = """
import os
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
import emberlife as el
el.configure(engine="cpu")
el.Pattern.soup(600, 1)[20]
print(len(os.listdir("/proc/self/task")))
"""
    assert int(output_of("-c", program)) == 1
