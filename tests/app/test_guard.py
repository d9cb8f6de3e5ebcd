"""Each guard, against this test's own server."""

import re

import pytest

from logcov.app.answers import Answers

REQUESTS = ["", *(name for name in vars(Answers) if not name.startswith("_")), "nothing"]


@pytest.fixture
def app(serve, day):
    return serve(day)


def test_it_listens_on_loopback_and_refuses_every_request_without_the_token(app):
    assert app.listener.getsockname()[0] == "127.0.0.1"
    token = app.address.params["token"]
    assert app.client.get("", params={"token": token}).status_code == 200
    body = {"remove": [], "add": [app.mark(0, 1, "walk")]}
    for request in REQUESTS:
        for params in ({}, {"token": ""}, {"token": token[:-1]}, {"token": "é"}):
            for method in ("GET", "POST"):
                answer = app.client.request(method, request, params=params, json=body)
                assert answer.status_code == 403 and token not in answer.text
    assert not app.labels.exists()


def test_the_token_is_of_no_use_to_another_site(app):
    def status(**headers):
        body = {"edition": ""}
        return app.client.post(
            "state", params=app.address.params, json=body, headers=headers
        ).status_code

    port = app.address.port
    for host in (
        "site.invalid",
        f"localhost.site.invalid:{port}",
        f"127.0.0.1:{port}@site.invalid",
    ):
        assert status(host=host) == status(host=host, origin=f"http://{host}") == 403
    for origin in ("http://site.invalid", "null", f"http://127.0.0.1:{port + 1}"):
        assert status(origin=origin) == 403
    assert status(origin=f"http://127.0.0.1:{port}") == 200
    assert status(host="localhost:8000", origin="http://localhost:8000") == 200  # a tunnel


def test_the_address_that_opens_the_browser_works_once(app):
    once = app.server.address(once=True)
    assert app.address.params["token"] not in once
    assert app.client.get(once, follow_redirects=True).url == app.address
    assert app.client.get(once).status_code == 403


def test_only_the_given_recordings_are_served_or_marked(app, day):
    for path in ("labels.csv", "videos/day.mp4", "%2e%2e/labels.csv", str(day)):
        assert app.client.get(path, params=app.address.params).status_code == 404
    assert app.post("piece", film=0, number=0, coarse=True).status_code == 200
    for film, number in [(1, 0), (-1, 0), (str(day), 0), (0, -1), (0, 99), (0, "../0")]:
        assert app.post("piece", film=film, number=number, coarse=False).status_code == 400
    assert app.post("draw", kind="../labels", name="a", box=[0, 0, 9, 9]).status_code == 400
    elsewhere = app.mark(0, 1, "walk") | {"view": '["other.mp4", null, null, null]'}
    assert app.post("change", remove=[], add=[elsewhere]).status_code == 400
    for bad in [(1, 1, "a"), (-1, 1, "a"), (0, 99, "a"), (0, 1, " "), (0, 1, "(Unknown)")]:
        assert app.change(add=[bad]).status_code == 400
    assert not app.labels.exists()


def test_the_page_may_load_nothing_from_elsewhere(app):
    answer = app.client.get(app.address)
    policy = dict(
        part.split(" ", 1) for part in answer.headers["content-security-policy"].split("; ")
    )
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert all(re.fullmatch("'(none|self|sha256-.{44})'|blob:|data:", v) for v in policy.values())
    assert not re.search("https?:", answer.text)
    assert answer.headers["referrer-policy"] == "same-origin"
