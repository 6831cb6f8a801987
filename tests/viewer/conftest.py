import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import sync_playwright

from tests.support.product import Product, unavailable

# Chromium would otherwise call home.
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


class _BesidePlaywright(Product):
    def run(self, *arguments, **options):
        """In a thread, since Playwright's event loop has this one."""
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(super().run, *arguments, **options).result()


@pytest.fixture
def app(server):
    return _BesidePlaywright(server)


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None) or unavailable("no Chromium")
    with sync_playwright() as playwright:
        arguments = [*QUIET, "--disable-quic", "--no-first-run"]
        yield playwright.chromium.launch(executable_path=path, args=arguments)


@pytest.fixture
def page(browser):
    """Any script error, dialog, refused resource or foreign request fails the test."""
    context = browser.new_context(viewport={"width": 1360, "height": 860}, reduced_motion="reduce")
    page, faults = context.new_page(), []
    page.set_default_timeout(20_000)
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    own = ("http://127.0.0.1:", "file:", "data:", "blob:")
    page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
    yield page
    context.close()
    assert not faults


@pytest.fixture
def viewer(app):
    """Starts `replay`, and gives its address."""
    started = []

    def start(*arguments):
        started.append(app.start("replay", "--no-open", "--port", 0, *arguments))
        address = started[-1].stdout.readline().strip()
        assert address, started[-1].stderr.read()
        return address

    yield start
    for process in started:
        process.terminate()
        assert "Traceback" not in process.communicate(timeout=30)[1]
        assert process.returncode == 130
