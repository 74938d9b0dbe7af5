"""The command and Python give the same answer to each case of tests/front_ends.json."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import emberlife as el
from emberlife.results import Census, Identity

CASES = json.loads((Path(__file__).parents[2] / "tests/front_ends.json").read_text())
FLAGS = {"density": "random"}


def command(*arguments, options=None):
    words = [sys.executable, "-m", "emberlife", *arguments, "--json"]
    for name, value in (options or {}).items():
        if name == "view" and value != "body":
            left, top, right, bottom = value
            value = f"{left},{top},{right - left + 1},{bottom - top + 1}"
        words.append(f"--{FLAGS.get(name, name)}={value}")
    return subprocess.run(words, capture_output=True, check=True, text=True).stdout


def assert_has(answer, expected):
    assert {name: answer[name] for name in expected} == expected


@pytest.mark.parametrize("case", CASES["studies"], ids=lambda case: case["pattern"])
def test_studies_agree(case):
    printed = command(case["job"], case["pattern"])
    assert_has(json.loads(printed), case["expect"])
    pattern = el.Pattern(case["pattern"])
    if case["job"] == "identify":
        assert pattern.identify() == Identity(**json.loads(printed))
    else:
        assert pattern.census() == Census.from_json(printed)


@pytest.mark.parametrize("case", CASES["searches"])
def test_searches_agree(case):
    printed = json.loads(command("search", options=case["options"]))
    assert_has(printed, case["expect"])
    assert json.loads(el.search(**case["options"]).to_json()) == printed


@pytest.mark.parametrize("case", CASES["exports"], ids=lambda case: case["file"])
def test_exports_agree(case):
    of_command = Path("command-" + case["file"])
    command("run", case["pattern"], "-o", of_command, options=case["options"])
    with Image.open(of_command) as image:
        assert_has({"size": list(image.size), "frames": image.n_frames}, case["expect"])
    pattern = el.Pattern(case["pattern"])
    pattern.save(case["file"], **case["options"])
    assert Path(case["file"]).read_bytes() == of_command.read_bytes()
    if of_command.suffix == ".gif":
        assert pattern.animate(**case["options"]).gif == of_command.read_bytes()


def test_a_pattern_written_beside_an_animation_is_not_advanced():
    assert json.loads(command("run", "pulsar", "-o", "a.gif", "-o", "a.rle"))["generation"] == 0


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"palette": "papr"}, "papr"),
        ({"palette": 3}, "palette"),
        ({"view": "all"}, "body"),
        ({"fps": 0}, "frames a second"),
        ({"every": 0}, "every"),
    ],
)
def test_a_bad_export_names_its_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        el.Pattern("glider").animate(**options)
