"""What a notebook shows, decoded by Pillow."""

import base64
import io
import json
import pickle
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import PIL.Image
import PIL.ImageSequence
import pytest

import emberlife as el

GLIDER = el.Pattern("glider")
MARKUP = '<script>alert("$1 & $2")</script>'


def live_cells(image, scale):
    """Where a picture of two colours differs from its corner, with one value for each cell."""
    pixels = np.array(image.convert("RGB"))
    inked = (pixels != pixels[0, 0]).any(axis=2)
    cells = inked[::scale, ::scale]
    assert np.array_equal(inked, cells.repeat(scale, axis=0).repeat(scale, axis=1))
    return cells


def decoded(data):
    return PIL.Image.open(io.BytesIO(data))


def page(shown):
    """The elements of what a notebook would show. XML differs only in closing its images."""
    parts = shown._repr_html_().split("<img ")
    closed = [part.replace(">", "/>", 1) for part in parts[1:]]
    return ElementTree.fromstring("<img ".join([parts[0], *closed]))


def pattern_in(element):
    return el.Pattern(base64.b64decode(element.find(".//img").get("src").partition(",")[2]))


def test_an_image_has_the_view_the_scale_and_the_palette():
    pattern = el.Pattern("acorn")[50]
    view = (-30, -20, 29, 19)
    image = pattern.image(view, 3, "paper")
    assert image.size == (180, 120)
    assert np.array_equal(live_cells(decoded(image.png), 3), pattern.to_array(view))
    assert min(decoded(image.png).convert("RGB").getpixel((0, 0))) > 200
    pattern.save("saved.png", view=view, scale=3, palette="paper")
    image.save("image.png")
    assert Path("saved.png").read_bytes() == Path("image.png").read_bytes() == image.png


def test_a_picture_is_not_saved_under_the_name_of_another_format():
    glider = el.Pattern("glider")
    for picture, name in [(glider.image(), "a.jpg"), (glider.animate(4), "a.mp4")]:
        with pytest.raises(ValueError, match="must end in"):
            picture.save(name)
        assert not Path(name).exists()


def test_an_image_is_shrunk_on_the_page_only_if_no_scale_was_given():
    soup = el.Pattern.soup(200, 1)
    assert soup.image()._repr_png_()[1] == {"width": 480, "height": 480}
    assert soup.image((0, 0, 99, 9), 8)._repr_png_()[1] == {"width": 800, "height": 80}


def test_each_frame_of_an_animation_shows_its_generation():
    gun = el.Pattern("gosper-gun")
    left, top, right, bottom = gun.bounds
    view = (left - 3, top - 3, right + 20, bottom + 20)
    gif = gun.animate(70, view=view, scale=2, palette="plain").gif
    frames = [live_cells(frame, 2) for frame in PIL.ImageSequence.Iterator(decoded(gif))]
    assert np.array_equal(frames, [gun[generation].to_array(view) for generation in range(71)])


def test_a_gallery_shows_each_pattern_with_its_caption_as_text():
    named = el.Pattern(f"#N {MARKUP}\nx = 3, y = 1\n3o!")
    unnamed = el.Pattern("2o$2o!")
    for patterns, captions in [
        (iter([named, unnamed]), [MARKUP, "1"]),
        ({7: named, MARKUP: unnamed}, ["7", MARKUP]),
    ]:
        figures = page(el.gallery(patterns, scale=4, palette="paper")).findall("figure")
        assert [figure.findtext("figcaption") for figure in figures] == captions
        assert [figure.find("img").get("alt") for figure in figures] == captions
        assert [pattern_in(figure).to_array().shape for figure in figures] == [(1, 3), (2, 2)]
    assert el.gallery([GLIDER], (0, 0, 9, 4), 2).images[0].size == (20, 10)


@pytest.mark.parametrize("patterns", [GLIDER, "glider", ["glider"], 3])
def test_a_gallery_takes_only_patterns(patterns):
    with pytest.raises(el.InputError, match="a gallery"):
        el.gallery(patterns)


@pytest.mark.parametrize("rule", ["B3/S23", "B36/S23:T64,64"])
def test_a_census_shows_each_object_beside_its_count(rule):
    census = pickle.loads(pickle.dumps(el.Pattern.soup(16, 2, rule=rule).census()))
    rows = page(census).findall("tbody/tr")
    assert len(rows) == len(census.objects) > 1
    for row, found in zip(rows, census.objects, strict=True):
        assert [cell.text or "" for cell in row[1:]] == [
            found.apgcode,
            found.name or "",
            f"{found.count:,}",
        ]
        assert np.array_equal(pattern_in(row).to_array(), el.Pattern(found.apgcode).to_array())


def test_a_census_pictures_objects_of_many_states():
    census = el.Pattern("x = 2, y = 2, rule = /2/3\n2A$2B!").census()
    assert len(page(census).findall(".//img")) == len(census.objects) == 1


def test_a_long_haul_shows_its_commonest_and_rarest_objects():
    haul = el.search(30_000, seed=1)
    rows = page(haul).findall("tbody/tr")
    assert len(haul.objects) > 51 == len(rows)
    assert rows[0][1].text == haul.objects[0].apgcode
    assert rows[25][0].text.startswith(f"{len(haul.objects) - 50} more")
    assert rows[-1][1].text == haul.objects[-1].apgcode
    assert rows[-1][4].text == str(haul.objects[-1].seed)


def test_a_strangers_words_stay_text_and_open_no_file():
    GLIDER.save("glider.rle")
    objects = [{"apgcode": code, "name": MARKUP, "count": 1} for code in (MARKUP, "glider.rle")]
    fields = {"settled": None, "reason": MARKUP, "population": 1, "objects": objects}
    census = el.Census.from_json(json.dumps(fields))
    finds = tuple(el.Find(**found, seed=1, soup=MARKUP) for found in objects)
    for shown in (census, replace(el.search(1, seed=1), rule=MARKUP, objects=finds)):
        table = page(shown)
        assert MARKUP in table.findtext("caption")
        assert [cell.text for cell in table.find("tbody/tr")[1:3]] == [MARKUP, MARKUP]
        assert table.find(".//script") is None
        assert table.find(".//img") is None
