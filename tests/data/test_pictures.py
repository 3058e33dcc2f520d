import numpy as np
import pytest
from PIL import Image, ImageOps

from glyphnas.data.pictures import find_pictures, read_picture
from glyphnas.errors import InputError


@pytest.mark.parametrize(
    ("mode", "colour", "name", "expected"),
    [
        ("RGBA", (0, 0, 0, 0), "clear.png", (255, 255, 255)),
        ("RGBA", (0, 0, 0, 255), "ink é 中.png", (0, 0, 0)),
        ("LA", (0, 128), "half.png", (127, 127, 127)),
        ("P", (200, 30, 60), "palette.png", (200, 30, 60)),
        ("L", 90, "grey.jpg", (90, 90, 90)),
        ("I;16", 128 * 257, "deep.png", (128, 128, 128)),
        ("CMYK", (0, 255, 255, 0), "print.jpg", (255, 0, 0)),
        ("RGB", (250, 120, 10), "plain.jpg", (250, 120, 10)),
    ],
)
def test_a_picture_reads_as_a_viewer_shows_it(tmp_path, mode, colour, name, expected):
    Image.new(mode, (8, 6), colour).save(tmp_path / name)
    pixels = read_picture(tmp_path / name)
    assert (pixels.shape, pixels.dtype) == ((6, 8, 3), np.uint8)
    assert pixels[3, 4].tolist() == pytest.approx(expected, abs=2)


@pytest.mark.parametrize("size", [(1, 1), (20, 9000)])
def test_a_gif_named_png_reads_at_any_shape(tmp_path, size):
    Image.new("L", size, 7).save(tmp_path / "a.png", "GIF")
    assert read_picture(tmp_path / "a.png").shape == (*size[::-1], 3)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
def test_exif_turns_a_picture_as_pillow_does(tmp_path, name, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    Image.linear_gradient("L").rotate(30).resize((24, 16)).save(tmp_path / name, exif=exif)
    expected = np.array(ImageOps.exif_transpose(Image.open(tmp_path / name)).convert("RGB"))
    np.testing.assert_allclose(read_picture(tmp_path / name), expected, atol=2)


@pytest.mark.parametrize(("name", "kept"), [("a.jpg", 0), ("a.jpg", 0.7), ("a.png", 0.7)])
def test_a_damaged_picture_is_named(tmp_path, name, kept):
    Image.effect_noise((64, 64), 50).save(tmp_path / name)
    content = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(content[: int(len(content) * kept)])
    with pytest.raises(InputError, match=name):
        read_picture(tmp_path / name)


def test_too_many_pixels_are_refused_from_the_header():
    with pytest.raises(InputError, match="20000×20000 pixels"):
        read_picture(b"P5 20000 20000 255 ")


def test_pictures_of_one_name_get_names_of_their_own(tmp_path):
    for name in ["a/x.jpg", "b/x.jpg", "b/y.jpg", "b/y.png", "b/.hidden.jpg", "b/z.JPG"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    found = find_pictures([tmp_path / "a", tmp_path / "b"])
    assert [name for name, _ in found] == ["a/x", "b/x", "y_jpg", "y_png", "z"]


def test_a_folder_without_pictures_and_a_missing_path_are_errors(tmp_path):
    with pytest.raises(InputError, match="no pictures here"):
        find_pictures([tmp_path])
    with pytest.raises(InputError, match="absent: no such"):
        find_pictures([tmp_path / "absent"])
