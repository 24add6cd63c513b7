"""What `pengrade serve` says as it starts."""

from urllib.parse import urlsplit

from pengrade.classroom.gradebook.database import Database
from pengrade.classroom.site import links
from pengrade.classroom.site.accounts import accounts
from pengrade.classroom.site.links_file import site_address
from pengrade.classroom.standing.course_file import Course
from pengrade.web.site.front import is_loopback


def greeting(course: Course, store: Database, host: str, port: int) -> str:
    here = f"http://{f'[{host}]' if ':' in host else host}:{port}"
    prefix = urlsplit(course.site.url).path.rstrip("/")
    lines = [f"Serving {course.name or 'the course'} at {here}{prefix}/"]
    if course.site.url:
        lines.append(f"Personal links lead to {site_address(course)}/")
    elif here != site_address(course):
        lines.append(
            f"Personal links lead to {site_address(course)}/, which is not this address. "
            "Set `url` under [site] in course.toml, and run `pengrade links` again."
        )
    if not is_loopback(host):
        lines.append(
            "This is plain HTTP, so links and work can be read on their way. For a real class, "
            "put an HTTPS proxy in front: docs/hosting.md says how."
        )
    members = accounts(course)
    lacking = len(members.keys() - links.last_holders(store).keys())
    who = f"{lacking} of {len(members)} have none yet" if lacking else "Everyone has one"
    lines.append(f"People sign in by link. {who}: `pengrade links -o links.csv` writes them all.")
    if waiting := [name for name, each in course.homeworks.items() if not each.release_stamp()]:
        lines.append(
            f"Not released yet: {', '.join(waiting)}. The site takes a homework up as soon as "
            "`pengrade release` has made it."
        )
    return "\n".join([*lines, "Press Ctrl-C to stop."])
