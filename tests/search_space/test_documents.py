import json
from random import Random
from xml.etree import ElementTree

import pytest

from glyphnas import InputError
from glyphnas.search_space.documents import architecture_to_json, load_architecture, load_space
from glyphnas.search_space.drawing import draw_svg
from glyphnas.search_space.graph import architecture_id

PUBLISHED = architecture_to_json(load_architecture("nas-fpn"))


def with_cell(index, **changes):
    cells = [cell | changes if i == index else cell for i, cell in enumerate(PUBLISHED["cells"])]
    return PUBLISHED | {"cells": cells}


def test_an_architecture_survives_its_file_even_with_a_byte_order_mark(tmp_path):
    architecture = load_space("text").build(load_space("text").sample(Random(3)))
    text = json.dumps(architecture_to_json(architecture), indent=1).replace("\n", "\r\n")
    (tmp_path / "a.json").write_text(text, "utf-8-sig")
    assert load_architecture(tmp_path / "a.json") == architecture


def test_ids_never_change_because_journals_hold_them():
    assert architecture_id(load_architecture("nas-fpn")) == "8ebd975c46e6"


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ([], "not a glyphnas architecture"),
        (PUBLISHED | {"version": 99}, "upgrade glyphnas"),
        (PUBLISHED | {"width": "32"}, "width must be a whole number"),
        (PUBLISHED | {"width": 10**9}, "width must be from 1 to 1024"),
        (PUBLISHED | {"widht": 64}, "unknown key 'widht'"),
        (PUBLISHED | {"strides": [4, 16]}, "double"),
        (PUBLISHED | {"cells": []}, "number of cells"),
        (PUBLISHED | {"cells": [{"inputs": [0, 1]}]}, "'operation' is missing"),
        (with_cell(0, inputs=[1, 1]), "node 5 needs two different inputs"),
        (with_cell(1, inputs=[1, 6]), "node 6 needs two different inputs from 0 to 5"),
        (with_cell(0, inputs=[1]), "two inputs"),
        (with_cell(0, operation="concat"), "sum or global pooling"),
        (with_cell(0, convolution="9x9"), "the convolution is 3x3 or"),
        (with_cell(6, level=0), "one level each"),
    ],
)
def test_an_invalid_file_is_named_with_its_cause(tmp_path, document, cause):
    (tmp_path / "bad.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=rf"bad\.json: .*{cause}"):
        load_architecture(tmp_path / "bad.json")


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(InputError, match="nas-fpn, text, tiny"):
        load_space("huge")


def test_a_space_file_needs_only_what_it_changes(tmp_path):
    (tmp_path / "s.json").write_text('{"format": "glyphnas-space", "version": 1, "repeats": 3}')
    space = load_space(tmp_path / "s.json")
    assert (space.frame.repeats, space.frame.width, space.intermediate) == (3, 32, (2, 2))


def test_the_drawing_has_every_node_and_edge():
    svg = ElementTree.fromstring(draw_svg(load_architecture("nas-fpn")))
    edges = [path for path in svg.iterfind("{*}path") if path.get("fill") == "none"]
    assert len(svg.findall("{*}circle")) == 12
    assert (len(edges), sum("stroke-dasharray" in edge.attrib for edge in edges)) == (16, 2)
