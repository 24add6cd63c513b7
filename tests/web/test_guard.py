import pytest

from pengrade.classroom.standing.totals import standings
from tests.helpers.gradebooks import hand_in


@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong", "?token=é"])
def test_nothing_of_the_gradebook_is_served_without_the_token(app, book, query):
    hand_in(book, 1)
    urls = app.url_map.bind("localhost")
    values = {"number": 1, "name": "why", "key": "a", "cell": 0, "output": 0, "filename": "page.js"}
    admitted = set()
    for rule in app.url_map.iter_rules():
        url = urls.build(rule.endpoint, values, append_unknown=False)
        method = "POST" if "POST" in rule.methods else "GET"
        with app.test_client().open(url + query, method=method) as response:
            if response.status_code != 403:
                admitted.add(url)
    assert admitted == {"/static/page.js", "/figures/frame", "/figures/plotly.min.js"}


def test_the_token_leaves_the_address_for_a_cookie_that_scripts_cannot_read(app):
    response = app.test_client().get("/?token=the-token")
    assert response.location == "/"
    assert "HttpOnly" in response.headers["Set-Cookie"]


def test_another_host_name_is_refused_even_with_the_token(app):
    response = app.test_client().get("/?token=the-token", headers={"Host": "example.invalid"})
    assert response.status_code == 400


def test_the_cookie_alone_changes_nothing(client, book):
    hand_in(book, 1)
    del client.environ_base["HTTP_X_PAGE_KEY"]
    zero = {"seen": {1: standings(book)[0].version}, "ruling": {"kind": "zero"}}
    assert client.post("/decisions", json=zero).status_code == 403
    assert standings(book)[0].override is None


def test_pages_allow_no_inline_or_outside_code(client):
    policy = client.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    assert "unsafe" not in policy
