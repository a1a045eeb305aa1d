"""The workbench as a person uses it: real Chromium, and one real daemon that reads a feed on loopback."""

import json
import shutil
from html import escape
from itertools import product

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.harness import Daemon, Site, eventually, rss

COMPANIES = [
    "".join(parts) + " Inc" for parts in product(("Vel", "Dor", "Kas", "Tor"), ("mora", "vane", "trix", "quil"))
]
PEOPLE = [" ".join(parts) for parts in product(("Anna", "Peter", "Maria", "David"), ("Holt", "Imrie", "Orlo", "Stane"))]
FOUNDERS = dict(zip(COMPANIES[:10], PEOPLE, strict=False))
SUERS = dict(zip(COMPANIES[10:], PEOPLE[10:], strict=True))
# Too weak to be believed, and blind to the verb.
VAGUE = """GROUP kb:foundedBy subjects = Company objects = Person bias = -3 ;
+2.5 ($sub, kb:foundedBy, $obj) :- $sub "was" _ "by" $obj ;"""
ASTRAL = "Sales 🚀🚀 soared 𝕒𝕘𝕒𝕚𝕟. Brindle Corp is advised by Laura Quennell, and Ostrava Corp by nobody."
MARKUP = "<img src=x onerror=alert(1)>"
NEWS = {
    **{f"A start in life, part {n}": f"{c} was founded by {p}." for n, (c, p) in enumerate(FOUNDERS.items())},
    **{f"A day in court, part {n}": f"{c} was sued by {p}." for n, (c, p) in enumerate(SUERS.items())},
    "Rockets": ASTRAL,
    "Insurance": "Harlow Corp was insured by Tessaly Corp on Monday. Pinnock Corp was hired by Simon Varley.",
    "Tags": f"It printed {escape(MARKUP)} twice.",
    "Audits": "Marlin Corp was audited by Grace Tolliver, and Susan Wexley watched.",
}


@pytest.fixture(scope="module")
def daemon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbench")
    items = [
        {"title": title, "description": text, "guid": title, "link": "javascript:alert(1)"}
        for title, text in NEWS.items()
    ]
    with (
        Site() as site,
        Daemon(folder / "home", "--feed", site.serve("/", rss(items)), "--no-fetch", "--jobs", "1") as it,
    ):
        it.http.post("/rules", data={"text": VAGUE}).raise_for_status()
        eventually(lambda: has_read_all(it.status()))
        yield it


def has_read_all(status):
    return (status["counts"]["articles"], status["counts"]["pending"], status["outdated"]) == (len(NEWS), 0, 0)


def pairs(daemon, relation):
    rows = daemon.select(f"SELECT ?a ?b {{ [ rdfs:label ?a ] kb:{relation} [ rdfs:label ?b ] }}")
    return {row["a"]: row["b"] for row in rows}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser, daemon):
    """Signed in. A script error, a breach of the content security policy or a request elsewhere fails the test."""
    expect.set_options(timeout=120_000)
    with browser.new_context(base_url=daemon.url) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(daemon.url) or faults.append(request.url))
        page.request.get(daemon.link)
        yield page
    assert faults == []


def press(page, key):
    """A key that ends in a new page."""
    with page.expect_event("load"):
        page.keyboard.press(key)


def select(page, words):
    """Drag the mouse across words of the article, starting and ending inside them."""
    script = """(words) => {
        const walker = document.createTreeWalker(document.querySelector("#text"), NodeFilter.SHOW_TEXT);
        while (!walker.nextNode().data.includes(words));
        const at = walker.currentNode.data.indexOf(words);
        return [at + 1, at + words.length - 1].map((offset) => {
            const range = new Range();
            range.setStart(walker.currentNode, offset);
            const { x, y, height } = range.getBoundingClientRect();
            return [x, y + height / 2];
        });
    }"""
    start, end = page.evaluate(script, words)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end)
    page.mouse.up()
    expect(page.locator("#text mark:not(.known)", has_text=words)).to_have_text(words)


def open_article(page, title):
    page.goto("/articles")
    with page.expect_event("load"):
        page.get_by_role("link", name=title).click()


def test_verdicts_teach_a_retraining_that_changes_the_answer_to_a_query(page, daemon):
    unseen = None
    page.goto("/review?relation=foundedBy")
    while page.locator(".candidate-card").count():
        company = page.locator(".candidate-card h2 a").first.inner_text()
        if company in FOUNDERS and not unseen:
            unseen = company
        judged = company in COMPANIES and company != unseen
        press(page, "s" if not judged else "a" if company in FOUNDERS else "r")
    assert pairs(daemon, "foundedBy") == {company: FOUNDERS[company] for company in FOUNDERS.keys() - {unseen}}

    page.goto("/learning")
    page.get_by_label("Algorithm").select_option("pso")
    page.get_by_text("Parameters").click()
    page.locator("[name=rounds]:enabled").fill("many")
    page.get_by_role("button", name="Start a run").click()
    expect(page.get_by_role("status")).to_contain_text("rounds")
    page.locator("[name=rounds]:enabled").fill("5")
    page.get_by_text("(all with new labels)").click()
    page.get_by_label("founded by").check()
    page.get_by_role("button", name="Start a run").click()
    expect(page.get_by_role("button", name="Stop the run")).to_be_visible()
    expect(page.locator("#progress h2 .tag")).to_be_visible()
    assert page.locator("#progress h2 .tag").inner_text() == "new rules in force"
    expect(page.locator("#progress polyline").first).to_be_attached()
    expect(page.locator(".versions tr", has_text="in force")).to_contain_text("Retrained")

    eventually(lambda: pairs(daemon, "foundedBy") == FOUNDERS)
    page.goto("/query")
    page.get_by_label("Query").fill(f'SELECT ?who {{ [ rdfs:label "{unseen}" ] kb:foundedBy [ rdfs:label ?who ] }}')
    press(page, "Control+Enter")
    expect(page.get_by_role("cell")).to_have_text([FOUNDERS[unseen]])
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert download.value.path().read_text("utf-8-sig").splitlines() == ["who", FOUNDERS[unseen]]


def test_two_selections_label_a_new_relation_at_offsets_that_count_characters(page, daemon):
    open_article(page, "Rockets")
    select(page, "Brindle Corp")
    select(page, "Laura Quennell")
    page.keyboard.type("advised by")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Brindle Corp advisedBy Laura Quennell")).to_be_checked()
    page.get_by_label("What you checked").select_option("advisedBy")
    press(page, "Control+Enter")

    assert pairs(daemon, "advisedBy") == {"Brindle Corp": "Laura Quennell"}
    lines = (json.loads(file.read_text()) for file in daemon.home.glob("training/review/*.jsonl"))
    [line] = (line for line in lines if ASTRAL in line["text"])
    assert line["complete"] == ["advisedBy"]
    assert line["facts"][0]["subject"]["start"] == line["text"].index("Brindle")
    expect(page.locator("#text mark")).to_contain_text(["Brindle Corp", "Laura Quennell"])
    expect(page.get_by_label("What you checked")).to_have_value("advisedBy")
    press(page, "u")
    assert pairs(daemon, "advisedBy") == {}


def test_the_editor_shows_mistakes_and_matches_as_you_type_and_saves_a_version(page, daemon):
    page.goto("/rules")
    page.get_by_label("A new relation").fill("insuredBy")
    press(page, "Enter")
    editor = page.get_by_role("textbox", name="Rules")
    group = "GROUP kb:insuredBy subjects = Company objects = Company ;\n($sub, kb:insuredBy, $obj) :- "
    editor.fill(group + '$sub "🚀"? Compny $obj ;')
    page.get_by_role("button", name="Line 2").click()
    assert editor.evaluate("it => it.value.slice(it.selectionStart, it.selectionEnd)") == "Compny"

    editor.fill(group + '$sub "was" "insured" "by" $obj ;')
    expect(page.locator("#matches mark")).to_have_text(["Harlow Corp", "Tessaly Corp"])
    expect(page.locator("#problems")).to_be_hidden()
    expect(page.locator("#score")).to_contain_text("No labelled article")
    assert pairs(daemon, "insuredBy") == {}
    press(page, "Control+Enter")
    expect(page.get_by_role("status")).to_contain_text("is in force")
    assert eventually(lambda: pairs(daemon, "insuredBy")) == {"Harlow Corp": "Tessaly Corp"}


def test_a_fact_is_corrected_by_keyboard_alone_and_the_correction_is_undone(page, daemon):
    open_article(page, "Audits")
    page.get_by_label("Subject").fill("marlin corp")
    page.get_by_label("Object", exact=True).fill("Susan Wexley")
    page.get_by_label("Relation", exact=True).fill("auditedBy")
    page.keyboard.press("Enter")
    page.get_by_label("What you checked").select_option("auditedBy")
    press(page, "Control+Enter")

    page.goto("/?relation=auditedBy")
    page.keyboard.press("j")
    press(page, "Enter")
    press(page, "c")
    page.keyboard.press("Tab")
    page.keyboard.type("Nobody At All\n")
    expect(page.get_by_role("status")).to_contain_text("“Nobody At All” is not in the article")
    page.get_by_label("Object", exact=True).fill("Grace Tolliver")
    press(page, "Enter")
    assert pairs(daemon, "auditedBy") == {"Marlin Corp": "Grace Tolliver"}
    press(page, "u")
    assert pairs(daemon, "auditedBy") == {"Marlin Corp": "Susan Wexley"}


def test_markup_that_scripts_handle_stays_text_and_no_page_is_wider_than_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    open_article(page, "Tags")
    expect(page.locator("#text")).to_contain_text(MARKUP)
    expect(page.locator("main img, a[href^=javascript]")).to_have_count(0)
    page.goto("/watchlist")
    page.get_by_label("Names or tickers").fill(MARKUP)
    press(page, "Control+Enter")
    with page.expect_event("load"):
        page.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("status")).to_contain_text(MARKUP)
    for path in ("/", "/entities", "/review", "/articles", "/rules", "/learning", "/query", "/feeds"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") == 375, path
