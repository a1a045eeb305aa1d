import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from daemon.settings import Settings
from daemon.web.access import MAX_BODY, Access

BEARER = {"Authorization": "Bearer sesame"}


def client(address="http://127.0.0.1:7878", **settings):
    app = FastAPI()
    app.add_middleware(Access, settings=Settings(**settings), token="sesame")

    @app.api_route("/{path:path}", methods=["GET", "POST"])
    def anything(body: list[str] | None = None):
        return "done"

    return TestClient(app, base_url=address)


def codes(http, **headers):
    """For reading, and for changing."""
    return http.get("/", headers=headers).status_code, http.post("/change", headers=headers).status_code


def test_on_loopback_reading_is_open_and_changing_needs_the_token():
    assert codes(client()) == (200, 401)
    assert codes(client(), **BEARER) == (200, 200)
    assert codes(client(), Authorization="Bearer guess") == (200, 401)
    assert client().post("/sparql").status_code == 200


def test_beyond_loopback_reading_needs_the_token_unless_it_is_opened():
    assert codes(client(host="0.0.0.0")) == (401, 401)
    assert codes(client(host="0.0.0.0"), **BEARER) == (200, 200)
    assert codes(client(host="0.0.0.0", public_read=True)) == (200, 401)
    assert client(host="0.0.0.0").get("/healthz").status_code == 200
    assert client(host="0.0.0.0").get("/facts.atom", auth=("anyone", "sesame")).status_code == 200


def test_neither_a_proxy_nor_a_strangers_name_for_this_machine_counts_as_loopback():
    assert codes(client(), **{"X-Forwarded-For": "192.0.2.1"}) == (401, 401)
    assert codes(client("http://stranger.example:7878")) == (401, 401)


def test_the_link_signs_a_browser_in_and_leaves_the_address_bar():
    browser = client()
    assert browser.get("/?token=guess").status_code == 401
    assert browser.get("/facts?q=a&token=sesame").url == "http://127.0.0.1:7878/facts?q=a"
    assert codes(browser, Origin="http://127.0.0.1:7878") == (200, 200)


@pytest.mark.parametrize(
    "headers", [{"Origin": "http://127.0.0.1:9999"}, {"Origin": "null"}, {"Sec-Fetch-Site": "cross-site"}]
)
def test_another_origin_can_neither_read_nor_write_even_when_signed_in(headers):
    browser = client()
    browser.get("/?token=sesame")
    assert codes(browser, **headers) == (403, 403)


def test_a_body_past_the_limit_is_refused():
    assert client().post("/change", headers=BEARER, json=["x" * MAX_BODY]).status_code == 413
