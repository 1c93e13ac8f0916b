"""Every link in the manual, and every page that the code names, leads somewhere."""

import re
from functools import cache

import pytest
from markdown_it import MarkdownIt

from tests.helpers import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
CODE = ["assets", "benchmarks", "examples", "render", "sim", "symbiolab", "tools"]


@cache
def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links_of(page):
    inline = (child for token in tokens_of(page) for child in token.children or [])
    targets = (token.attrs.get("href") or token.attrs.get("src") for token in inline)
    return [target for target in targets if target and "://" not in target]


def anchors_of(page):
    """These are the names that GitHub gives to a page's headings."""
    tokens = tokens_of(page)
    headings = (tokens[i + 1].content for i, t in enumerate(tokens) if t.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_and_anchor_leads_somewhere(page):
    assert [link for link in links_of(page) if not leads_somewhere(page, link)] == []


def test_a_broken_link_or_anchor_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `title`\n[a](#a-title) [b](#other) ![c](lost.png) [d](page.md)")
    assert [leads_somewhere(page, link) for link in links_of(page)] == [True, False, False, True]


def test_every_page_that_the_code_names_exists():
    files = (path for folder in CODE for path in ROOT.glob(f"{folder}/**/*"))
    texts = (path.read_text("utf-8") for path in files if path.suffix in (".py", ".ipynb", ".toml"))
    named = {name for text in texts for name in re.findall(r"docs/[\w/-]+\.md", text)}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_every_picture_is_on_some_page():
    linked = {(page.parent / link).resolve() for page in PAGES for link in links_of(page)}
    assert [path for path in ROOT.glob("docs/images/*") if path.resolve() not in linked] == []
