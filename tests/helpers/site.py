"""A course site over hand-built results, with no grader. Each homework is out of 7."""

from contextlib import closing

from pengrade.classroom.site import links, receipts
from pengrade.classroom.site.accounts import accounts
from pengrade.classroom.site.store import open_store
from pengrade.classroom.standing.course_file import read_course
from pengrade.web.site.app import create_site
from tests.helpers.gradebooks import RELEASE, notebook, result
from tests.helpers.terms import Term

STAFF = '[staff]\nta1 = { name = "TA 1", role = "ta" }\nlead = "instructor"\n'


class Site(Term):
    """People go by their ids: s1, s2 and so on, ta1 and lead. Close `store` at the end."""

    def __init__(self, folder, top="", *, homeworks=2, **options):
        super().__init__(folder, f"{top}\n{STAFF}", homeworks=homeworks, **options)
        for number in range(1, homeworks + 1):
            with self.grading(number):
                self.release(number, questions=RELEASE.questions)
        self.store = open_store(folder)
        self.app = self.create_app()

    def create_app(self):
        return create_site(self.folder, self.store)

    def token(self, who):
        key = f"{'student' if who[0] == 's' else 'staff'}:{who}"
        return links.issue(self.store, accounts(read_course(self.folder))[key])

    def client(self, who):
        """As a script would, with a bearer token."""
        client = self.app.test_client()
        client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {self.token(who)}"
        return client

    def send(self, who, homework=1, content=None):
        address = f"/api/homeworks/hw{homework}/attempts"
        return self.client(who).post(address, data=notebook() if content is None else content)

    def grade_queue(self, outcome=None):
        """Each earns 4 before marking, unless the outcome says otherwise."""
        for receipt in receipts.queued(self.store):
            content = receipts.content_of(self.store, receipt.id)
            with self.grading(int(receipt.homework[2:])) as book:
                attempt = book.store(receipt.handin, receipt.sha256, outcome or result(), content)
            receipts.note_attempt(self.store, receipt.id, attempt)


def running_site(folder, *args, **options):
    site = Site(folder, *args, **options)
    with closing(site.store):
        yield site
