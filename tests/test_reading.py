import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image, ImageOps

import convexgroups as cg
from pictures import QUAD, corner_error, painted, save

RGB = painted(QUAD)
GREY = np.asarray(Image.fromarray(RGB).convert("L"))
INSIDE = GREY > 128
OPAQUE = np.full_like(GREY, 255)


def assert_shows_the_quad(image, within=0.8):
    (group,) = cg.find_groups(image, sides=4)
    assert group.image_size == (320, 240) and np.abs(group.vertices - QUAD).max() < within


def with_hot_pixel():
    frame = GREY.astype(np.uint16) * 4
    frame[3, 3] = 65535
    return frame


ARRAYS = {
    "grey": GREY,
    "one channel": GREY[..., None],
    "grey and alpha": np.dstack([GREY, OPAQUE]),
    "rgba": np.dstack([RGB, OPAQUE]),
    "unused fourth byte": np.dstack([RGB, 0 * OPAQUE]),
    "channels first": RGB.transpose(2, 0, 1),
    "fortran": np.asfortranarray(RGB),
    "flipped view": RGB[::-1].copy()[::-1],
    "strided": np.repeat(RGB, 2, axis=1)[:, ::2],
    "bool": INSIDE,
    "mask": INSIDE.astype(np.uint8),
    "int64 mask": INSIDE.astype(np.int64),
    "int64": RGB.astype(np.int64),
    "int8": (GREY.astype(int) - 128).astype(np.int8),
    "signed": GREY.astype(np.int16) * 8 - 1024,
    "10 bits": GREY.astype(np.uint16) * 4,
    "12 bits, big-endian": (RGB.astype(np.uint16) * 16).astype(">u2"),
    "32 bits": GREY.astype(np.uint32) << 24,
    "hot pixel": with_hot_pixel(),
    "unit floats": RGB / 255,
    "half floats": (RGB / 255).astype(np.float16),
    "floats to 255": RGB.astype(np.float32),
    "standardised": (RGB - RGB.mean()) / RGB.std(),
    "metres": 2 + GREY / 200,
    "huge floats": GREY * 1e30,
    **{
        f"{ink} on transparency": np.dstack([np.full_like(RGB, ink), INSIDE * OPAQUE])
        for ink in (0, 128, 255)
    },
}


@pytest.mark.parametrize("name", ARRAYS)
def test_every_kind_of_array(name):
    array = ARRAYS[name]
    array.flags.writeable = False
    assert_shows_the_quad(array)


def test_equal_pictures_give_equal_results(tmp_path, temple):
    dark = temple // 5
    for picture in (temple, dark):
        expected = cg.find_groups(picture, min_score=0)
        twins = (picture * np.uint16(257), picture / 255, Image.fromarray(picture))
        for twin in (*twins, save(tmp_path / "é 写真.PNG", picture)):
            assert cg.find_groups(twin, min_score=0) == expected


def test_an_explicit_range_and_axis():
    array = np.array([[[10, 20]], [[10, 20]], [[10, 15]]])
    assert cg.read_image(array, value_range=(10, 20), channel_axis=0).tolist() == [
        [[0, 0, 0], [255, 255, 128]]
    ]


@pytest.mark.parametrize(
    ("suffix", "mode"),
    [
        *(
            (suffix, "RGB")
            for suffix in ("jpg", "png", "tif", "webp", "avif", "gif", "bmp", "heic")
        ),
        *(("png", mode) for mode in ("L", "LA", "P", "RGBA")),
        *(("tif", mode) for mode in ("CMYK", "F", "I", "LAB", "YCbCr")),
        ("jpg", "CMYK"),
        ("jpg", "L"),
    ],
)
def test_every_kind_of_file(tmp_path, suffix, mode):
    pillow_heif.register_heif_opener()
    Image.fromarray(RGB).convert(mode, palette=Image.Palette.ADAPTIVE).save(
        path := tmp_path / f"a.{suffix}"
    )
    assert_shows_the_quad(path)


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_one_bit_and_deep_files(tmp_path, suffix):
    assert_shows_the_quad(save(tmp_path / f"bits.{suffix}", INSIDE))
    faint = RGB.astype(np.uint16) * 4
    for array in (faint[..., 0], faint, np.dstack([faint, OPAQUE * np.uint16(257)])):
        cv2.imwrite(path := str(tmp_path / f"deep.{suffix}"), array)
        assert_shows_the_quad(path)
        assert (
            np.abs(np.atleast_3d(cg.read_image(path))[..., -1].astype(int) - RGB[..., 0]).max() <= 1
        )


def test_a_palettes_transparent_colour(tmp_path):
    picture = Image.fromarray(INSIDE.astype(np.uint8)).convert("P")
    picture.putpalette([0, 0, 0, 0, 0, 0])
    picture.save(tmp_path / "a.png", transparency=0)
    assert_shows_the_quad(tmp_path / "a.png")


def stored_as(orientation, pixels):
    """By the EXIF standard's table of where the first row and column belong."""
    flipped = pixels[
        :: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1
    ]
    return np.ascontiguousarray(flipped.swapaxes(0, 1) if orientation > 4 else flipped)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
def test_every_orientation(tmp_path, suffix, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = save(tmp_path / f"a.{suffix}", stored_as(orientation, RGB), exif=exif)
    assert_shows_the_quad(path)
    with Image.open(path) as opened:
        assert_shows_the_quad(opened)


@pytest.mark.parametrize("orientation", range(10))
@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_gives_exactly_what_its_pixels_give(tmp_path, orientation, progressive):
    exif = Image.Exif()
    exif[0x0112] = orientation
    tinted = painted(QUAD)[:237, :315] // np.uint8([1, 2, 3])
    path = save(tmp_path / "a.jpg", tinted, exif=exif, progressive=progressive)
    pixels = np.asarray(ImageOps.exif_transpose(Image.open(path)))
    for call in (cg.find_groups, cg.detect_segments):
        assert len(call(path)) and call(path) == call(pixels)
        assert call(path).image_size == pixels.shape[1::-1]


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def test_a_turned_16_bit_colour_png(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    data = cv2.imencode(".png", stored_as(6, RGB) * np.uint16(16))[1].tobytes()
    (tmp_path / "a.png").write_bytes(data[:33] + chunk(b"eXIf", exif.tobytes()[6:]) + data[33:])
    assert_shows_the_quad(tmp_path / "a.png")


@pytest.mark.parametrize(
    ("image", "error", "cause"),
    [
        (None, TypeError, "cv2.imread"),
        (b"bytes", TypeError, "path"),
        (np.zeros((0, 5)), ValueError, "empty"),
        (np.zeros(9), ValueError, "shape"),
        (np.zeros((9, 9, 7)), ValueError, "shape"),
        (np.zeros((2, 9, 9, 3)), ValueError, "shape"),
        (np.full((9, 9), np.nan), ValueError, "NaN"),
        (np.zeros((9, 9), complex), TypeError, "complex"),
        (np.broadcast_to(0.5, (40_000, 40_000)), ValueError, "limit"),
        ("no such file.jpg", FileNotFoundError, "no such file.jpg"),
    ],
)
def test_bad_images_are_named(image, error, cause):
    with pytest.raises(error, match=cause):
        cg.find_groups(image)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "avif", "gif", "bmp"])
@pytest.mark.parametrize("share", [0, 0.02, 0.6])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_cut_file_is_named(tmp_path, temple, suffix, share):
    path = save(tmp_path / f"cut.{suffix}", temple[:128, :128])
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(OSError, match=f"cut.{suffix}"):
        cg.find_groups(path)


def test_a_vast_picture_is_refused_from_its_header(tmp_path, command):
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 20_000, 20_000, 8, 2, 0, 0, 0))
    (tmp_path / "vast.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b""))
    with pytest.raises(ValueError, match="MAX_IMAGE_PIXELS"):
        cg.find_groups(tmp_path / "vast.png")
    assert "300,000,000" in command("find", "vast.png", status=1).stderr


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)


def test_heic_loads_its_extra_or_names_it(tmp_path):
    pillow_heif.from_pillow(Image.fromarray(RGB)).save(path := tmp_path / "a.heic")
    call = f"import convexgroups; print(len(convexgroups.find_groups({str(path)!r})))"
    assert python(call).stdout == "1\n"
    assert (
        "convexgroups[heic]"
        in python(f"import sys; sys.modules['pillow_heif'] = None; {call}").stderr
    )


def test_importing_loads_nothing_heavy():
    heavy = "{'cv2', 'sklearn', 'rich', 'jinja2', 'distributed'}"
    assert (
        python(f"import sys, convexgroups.cli; print({heavy} & set(sys.modules))").stdout
        == "set()\n"
    )


def test_a_large_jpeg_is_refined_at_full_size(tmp_path):
    path = save(tmp_path / "a.jpg", painted(QUAD * 10, size=(3200, 2400)))
    assert corner_error(cg.find_groups(path, sides=4)[0], QUAD * 10) < 0.3
