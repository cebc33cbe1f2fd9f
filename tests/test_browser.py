"""The built book in real Chromium, with every outside request blocked."""

import os
import re
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from conftest import ROOT, table
from playwright.sync_api import expect, sync_playwright

import recsys
from recsys.book.build import build_book
from recsys.book.chapters import all_chapters
from recsys.report import example_pair

DESKTOP, PHONE = 1366, 375
PAGES = [f"chapters/{chapter.name}.html" for chapter in all_chapters()]
PAGES += [
    f"docs/{name}.html"
    for name in sorted({"parameters", *(p.stem for p in ROOT.glob("docs/*.md"))})
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return build_book({}, tmp_path_factory.mktemp("book") / "html", stored=True).parent


def test_the_book_builds_without_warnings(site):
    assert all((site / page).is_file() for page in ["index.html", *PAGES])


@pytest.fixture(scope="module")
def visit(site):
    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    if not (chromium := next(found, None)):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no Chromium on the PATH")

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    http = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=site))
    threading.Thread(target=http.serve_forever).start()
    base, problems = f"http://127.0.0.1:{http.server_port}/", []
    with http, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.route(
            lambda url: not url.startswith(base),
            lambda r: (problems.append(r.request.url), r.abort()),
        )
        page.on(
            "response",
            lambda r: r.status >= 400 and "favicon" not in r.url and problems.append(r.url),
        )

        def go(path, width=DESKTOP):
            problems.clear()
            page.set_viewport_size({"width": width, "height": 800})
            page.goto(base + path)
            page.evaluate("window.MathJax?.startup?.promise.then(() => null)")
            assert not problems
            return page

        yield go
        http.shutdown()


@pytest.mark.parametrize("path", PAGES)
def test_page(path, visit, site):
    page = visit(path)
    assert (
        page.locator("article .math").count() == page.locator("article .math mjx-container").count()
    )
    assert page.locator("mjx-merror").count() == 0
    images = "[...document.querySelectorAll('article img')]"
    assert page.evaluate(f"{images}.every(i => i.naturalWidth && !i.alt.endsWith('.png'))")
    boxes = "[...document.querySelectorAll('article :is(.text_html, section, .cell_output)')]"
    assert (
        page.evaluate(
            f"{boxes}.filter(b => b.scrollWidth > b.clientWidth + 1).map(b => b.innerText)"
        )
        == []
    )
    for link in map(urlsplit, set(page.evaluate("[...document.links].map(a => a.href)"))):
        if link.hostname == "127.0.0.1":
            target = site / unquote(link.path[1:])
            assert target.is_file(), link.path
            assert not link.fragment or f'id="{unquote(link.fragment)}"' in target.read_text(
                "utf-8"
            )
    for width in DESKTOP, PHONE:
        page.set_viewport_size({"width": width, "height": 800})
        page.wait_for_function("document.documentElement.scrollWidth <= innerWidth", timeout=3000)
    if path.startswith("chapters"):
        offered = page.locator("a.btn-download-source-button").first.get_attribute("href")
        notebook = nbformat.read(site / Path(path).parent / offered, 4)
        assert not any("```{" in cell.source for cell in notebook.cells)


def test_search(visit):
    page = visit("search.html?q=bootstrap")
    expect(page.locator("#search-results")).to_contain_text("A fair test")


def test_the_sidebar_on_a_phone(visit):
    page = visit("chapters/01_toy_baseline.html", PHONE)
    page.locator("button.primary-toggle:visible").click()
    page.locator(".bd-links a:visible", has_text="MovieLens").first.click()
    expect(page.locator("article h1")).to_contain_text("MovieLens")


def test_a_solution_is_folded_until_asked_for(visit):
    solution = visit("chapters/01_toy_baseline.html").locator(".solution").first
    folded = solution.bounding_box()["height"]
    solution.locator(".admonition-title").click(position={"x": 5, "y": 5})
    expect(solution).not_to_have_class(re.compile("toggle-hidden"))
    assert solution.bounding_box()["height"] > folded


def test_a_slider_shows_the_librarys_prediction(visit, movielens):
    slider = visit("chapters/03_erpm.html").locator(".slider").first
    slider.locator("input").first.press("End")
    slider.locator("input").last.press("Home")
    train, test = recsys.make_folds(movielens)[0]
    user, item, _ = example_pair(movielens, train, test)
    expected = recsys.ERPM(alpha=5, beta=0).fit(train).predict(table((user, item)))[0]
    expect(slider.locator(".reading")).to_have_text(f"Expected rating: {expected:.2f}")
