"""The page from `search --html`, in Chromium."""

import shutil

import pytest

from pictures import collection, facade, save

pytestmark = pytest.mark.browser
HOSTILE = "<img src=x onerror=alert(1)>\"'&amp;{{7}}.jpg"


@pytest.fixture
def page(tmp_path, command):
    from playwright.sync_api import sync_playwright

    paths = collection(tmp_path / "photos")
    save(tmp_path / "photos" / HOSTILE, facade(7, (200, 600)))
    save(tmp_path / "photos" / f"{'long' * 40}.jpg", facade(8))
    command("index", "photos", "--db", "i.db")
    paths[0].unlink()
    query = ["--like", f"photos/{HOSTILE}", "--limit", 14]
    command("search", "--db", "i.db", *query, "--html", "page.html")
    shutil.rmtree(tmp_path / "photos")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        events = []
        page.on("request", lambda request: events.append(request.url))
        page.on("console", lambda message: events.append(message.text))
        page.goto(address := (tmp_path / "page.html").as_uri())
        yield page
        assert events == [address]


def test_thumbnails_names_and_the_switch(page):
    assert page.locator("h1").inner_text() == f"Photos like {HOSTILE}"
    first = page.locator("li").first
    assert first.inner_text().strip() == f"1. {HOSTILE}\nstructure, distance 0.000"
    widths = page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth)")
    assert len(widths) == 13 and min(widths) > 100
    assert page.get_by_text("No such file").count() == 1
    assert not first.locator("svg").is_visible()
    page.get_by_label("Show the lines").check()
    lines, frame = (first.locator(part).first.bounding_box() for part in ("path", ".frame"))
    assert frame["height"] / 2 < lines["height"] <= frame["height"] + 12


@pytest.mark.parametrize("width", [340, 1400])
def test_nothing_overflows(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.get_by_label("Show the lines").check()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
