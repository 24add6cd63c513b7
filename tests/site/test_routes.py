"""Every route against every role. Who should get in is told from the address alone."""

import re
from contextlib import ExitStack, closing
from functools import wraps
from itertools import product

import pytest

from pengrade.classroom.site import links, publishing, regrade_requests
from pengrade.web.site import limits
from pengrade.web.site.hub.app import create_hub_site
from pengrade.web.site.hub.settings import hub_settings
from tests.helpers.gradebooks import notebook, result
from tests.helpers.mock_hub import MockHub
from tests.helpers.site import Site
from tests.helpers.terms import roster_text

PEOPLE = {
    "student": "s1",
    "another student": "s2",
    "dropped student": "s3",
    "revoked link": "s4",
    "TA": "ta1",
    "instructor": "lead",
}
STUDENTS, STAFF = {"student", "another student"}, {"TA", "instructor"}
EVERYONE = {*PEOPLE, "stranger"}

# The first pattern that fits a method and address decides. A route that none fits fails the test.
WHO_GETS_IN = {
    r"GET /static/.*|GET /staff/<homework>/figures/(frame|plotly\.min\.js)": EVERYONE,
    r"\w+ /sign-in/<token>|POST /sign-out|GET /oauth_callback": EVERYONE,
    r"POST /staff/<homework>/publish": {"instructor"},
    r"\w+ /staff/.*": STAFF,
    r"GET /|GET /api/attempts/<.*>": STUDENTS | STAFF,
    r"GET /(open|start)/<name>|\w+ /api/hub/(<name>/open|errands/<ticket>)": STUDENTS | STAFF,
    r"\w+ (/api)?/homeworks/.*|\w+ /api/hub/.*|GET /feedback\.css": STUDENTS,
}
VALUES = {"homework": "hw1", "name": "hw1", "filename": "site.css"}
PRIVATE = "only-for-the-first-student"


class Visitors:
    """Each role's credentials, all of which worked when they were made."""

    def __init__(self, site):
        self.site, self.reached, self._headers = site, [], {}
        for endpoint, view in site.app.view_functions.items():
            site.app.view_functions[endpoint] = self._watched(view)
        for role, who in PEOPLE.items():
            token, browser = site.token(who), site.app.test_client()
            browser.get(f"/sign-in/{token}")
            self._note(role, token, browser, browser.get("/", follow_redirects=True))
        self._headers["stranger"] = {"cookie": {}, "bearer": {"Authorization": "Bearer unknown"}}
        self.spare_key = self._headers["revoked link"]["cookie"]["X-Page-Key"]
        links.revoke(site.store, "student:s4")
        site.write(roster_text([1, 2, 4]), "roster.csv")

    def ask(self, role, means, method, address, **more):
        """The response, and whether the view ran."""
        self.reached.clear()
        headers = self._headers[role].get(means, {}) | more
        client = self.site.app.test_client(use_cookies=False)
        response = client.open(address, method=method, headers=headers, buffered=True)
        return response, bool(self.reached)

    def _note(self, role, token, browser, page):
        cookie = browser.get_cookie(self.site.app.config["SESSION_COOKIE_NAME"])
        bare = {"Cookie": f"{cookie.key}={cookie.value}"}
        self._headers[role] = {
            "cookie": bare | {"X-Page-Key": re.search('page-key" content="(.+?)"', page.text)[1]},
            "cookie alone": bare,
            "bearer": {"Authorization": f"Bearer {token}"},
        }

    def _watched(self, view):
        @wraps(view)
        def watched(**values):
            self.reached.append(view)
            return view(**values)

        return watched


@pytest.fixture
def visitors(request, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FAILURES_A_MINUTE", 10**6)
    monkeypatch.setattr(limits, "CHANGES_A_MINUTE", 10**6)
    site = Site(tmp_path, '[site]\nfeedback = "hints"', homeworks=1, students=4)
    with closing(site.store), ExitStack() as stack:
        if getattr(request, "param", "") == "on a hub":
            hub = MockHub()
            stack.callback(hub.server.shutdown)
            hub.reset(tmp_path)
            for name, value in hub.environment().items():
                monkeypatch.setenv(name, value)
            site.app = create_hub_site(tmp_path, site.store, hub_settings())
        yield Visitors(site)


# A hub adds routes, and a second way of signing in.
in_each_setting = pytest.mark.parametrize(
    "visitors", ["alone", pytest.param("on a hub", marks=pytest.mark.slow)], indirect=True
)


def routes(app, value=1):
    """Each one's method, an address, and who should get in."""
    addresses = app.url_map.bind("localhost")
    for rule in app.url_map.iter_rules():
        values = {name: VALUES.get(name, value) for name in rule.arguments}
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            route = f"{method} {rule.rule}"
            fitting = [who for each, who in WHO_GETS_IN.items() if re.fullmatch(each, route)]
            assert fitting, f"Say in WHO_GETS_IN who may use {route}."
            yield method, addresses.build(rule.endpoint, values, method), fitting[0]


@in_each_setting
def test_each_route_lets_in_its_roles_and_no_other(visitors):
    visitors.site.send("s1")
    visitors.site.grade_queue()
    table, wrong = list(routes(visitors.site.app)), []
    for (method, address, allowed), role, means in product(table, EVERYONE, ("cookie", "bearer")):
        response, ran = visitors.ask(role, means, method, address)
        # An open route cannot go by a token, so a change there always needs a page's key.
        lacks_key = method != "GET" and (means == "bearer" or role == "stranger")
        expected = role in allowed and not (allowed is EVERYONE and lacks_key)
        refusal = 403 if role in STUDENTS | STAFF or allowed is EVERYONE else 401
        is_right = response.status_code < 500 if expected else response.status_code == refusal
        if ran != expected or not is_right:
            wrong.append((method, address, role, means, response.status_code))
    assert len(table) > 30 and not wrong


@in_each_setting
def test_no_change_is_made_by_a_cookie_without_its_own_page_key(visitors):
    anothers = {"X-Page-Key": visitors.spare_key}
    for method, address, allowed in routes(visitors.site.app):
        for role, more in product(
            allowed - {"revoked link"} if method != "GET" else (), ({}, anothers)
        ):
            response, ran = visitors.ask(role, "cookie alone", method, address, **more)
            assert (response.status_code, ran) == (403, False), (address, role)
            assert role != "stranger" or "Set-Cookie" not in response.headers


@in_each_setting
def test_a_bad_token_never_falls_back_to_the_cookie(visitors):
    for method, address, allowed in routes(visitors.site.app):
        for header in ("Bearer unknown", "bearer") if allowed is not EVERYONE else ():
            response, ran = visitors.ask(
                min(allowed), "cookie", method, address, Authorization=header
            )
            assert (response.status_code, ran) == (401, False), address


@pytest.mark.parametrize("level", [pytest.param("", marks=pytest.mark.slow), "tests"])
def test_no_student_reaches_anothers_work(visitors, level):
    site = visitors.site
    address = f"/api/homeworks/hw1/attempts?name={PRIVATE}.ipynb"
    site.client("s1").post(address, data=notebook(PRIVATE))
    site.grade_queue(result(PRIVATE, vote=1.0))
    site.send("s2")
    site.grade_queue()
    site.hand_in(1, 1, outcome=result(PRIVATE))
    regrade_requests.ask(site.store, "hw1", "student:s1", "vote", PRIVATE, None)
    publishing.publish(site.store, "hw1", level, "lead")
    keys = re.findall(r"[?&]attempt=(\w+)", site.client("s1").get("/homeworks/hw1").text)
    assert len(set(keys)) == 2

    def showing_it(role):
        found = set()
        for number, key in product((1, 2, 3), set(keys)):
            for method, path, allowed in routes(site.app, number):
                path = path.replace(f"/attempts/{number}/", f"/attempts/{key}/")
                if allowed >= STUDENTS and allowed is not EVERYONE:
                    response, _ = visitors.ask(role, "cookie", method, f"{path}?attempt={key}")
                    if PRIVATE.encode() in response.data or b"Student 001" in response.data:
                        found.add(path)
        return found

    assert {"/api/attempts/1", "/homeworks/hw1/attempts/1/file"} <= showing_it("student")
    assert not showing_it("another student")
