"""Templates to text. Every value is escaped, so users' text stays text."""

import base64
import os
from functools import cache
from pathlib import Path

import jinja2


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def write_page(path: Path, template: str, **values: object) -> None:
    # A file's name may hold bytes that are not UTF-8.
    path.write_text(render(template, **values), encoding="utf-8", errors="replace")


def data_address(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def clock(seconds: float) -> str:
    """Return m:ss.t or h:mm:ss.t."""
    minutes, tenths = divmod(round(seconds * 10), 600)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02}" if hours else f"{minutes}") + f":{tenths / 10:04.1f}"


def _without_home(value: object) -> object:
    """A page gets shared, and a message or a name in it may spell out the home folder."""
    home = os.path.expanduser("~").rstrip(os.sep)  # noqa: PTH111 (there may be no home)
    return value.replace(home + os.sep, f"~{os.sep}") if home and type(value) is str else value


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_without_home,
    )
    environment.filters["clock"] = clock
    environment.filters["percent"] = lambda share, digits=0: f"{share:.{digits}%}"
    return environment
