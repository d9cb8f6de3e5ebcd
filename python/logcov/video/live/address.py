"""What a live source's name stands for, and how it is opened."""

import re
import sys
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from av.container import InputContainer

from logcov.base.errors import LogcovError
from logcov.video.live.tunnel import PLAIN_SCHEMES, trusting, tunnel
from logcov.video.live.web import Web
from logcov.video.packets.decoding import OPEN_OPTIONS, open_container

TIMEOUT = 10.0
"""Seconds to wait for any one answer. A judgement: a busy camera takes a few."""
_QUICK_START = {"analyzeduration": "500000"}  # microseconds; FFmpeg's own default is 5 s
_NETWORK = {
    "protocol_whitelist": "tcp,udp,rtp,rtmp,srt",  # no TLS or HTTP: see tunnel.py and web.py
    "rtsp_flags": "prefer_tcp",
    "max_pixels": OPEN_OPTIONS["max_pixels"],
}


class Address:
    """A camera, a URL, a pipe or a file."""

    def __init__(self, source: str, trust: Path | None = None) -> None:
        self.location, self.format, self._options = source, None, {}
        self._playlists: dict[str, str] = {}
        path, system = Path(source), sys.platform
        if source == "-":
            self.kind, self.location = "pipe", "pipe:0"
            self._options = OPEN_OPTIONS | {"protocol_whitelist": "pipe"}
        elif re.match(r"[A-Za-z][A-Za-z0-9+]*://", source):
            self.kind, self._options, self._tls = "url", _NETWORK, trusting(trust)
        elif path.is_file() or path.is_fifo():
            self.kind, self.location = "file" if path.is_file() else "pipe", f"file:{source}"
            self._options = OPEN_OPTIONS
        elif system == "win32" and source.startswith("video="):
            self.kind, self.format = "camera", "dshow"
        elif system == "darwin" and source.isdecimal():
            self.kind, self.format, self._options = "camera", "avfoundation", {"framerate": "30"}
        elif system == "linux" and (source.isdecimal() or path.is_char_device()):
            self.kind, self.format = "camera", "v4l2"
            self.location = f"/dev/video{source}" if source.isdecimal() else source
        else:
            raise LogcovError("no such camera, pipe or file")
        self.may_drop = self.kind in ("camera", "url")
        """Whether silence or an end means a fault that may pass."""

    def open(
        self, resources: ExitStack, fail: Callable[[str], None], found: Callable[[Web], None]
    ) -> InputContainer:
        """`fail` is told of the faults that FFmpeg cannot see, and `found` of a web source."""
        location, options = self.location, self._options | _QUICK_START
        url = urlsplit(location if self.kind == "url" else "")
        if url.scheme in ("http", "https"):
            # After an outage, take the newest segment alone: the others may have been seen.
            options |= {"live_start_index": "-1"} if self._playlists else {}
            options |= {"http_persistent": "0", "http_multiple": "0"}  # These need FFmpeg's HTTP.
            found(web := Web(url.geturl(), self._tls, TIMEOUT, fail, self._playlists))
            file: Any = resources.enter_context(web.first)
            return open_container(file, options, format=web.format, io_open=web.open)
        if url.scheme in PLAIN_SCHEMES or (url.scheme == "rtsp" and url.username is not None):
            server, application = url.netloc.rpartition("@")[2], url.path[1:].partition("/")[0]
            options |= {"rtmp_tcurl": f"rtmps://{server}/{application}"}  # not the tunnel's name
            location = resources.enter_context(tunnel(url, self._tls, TIMEOUT, fail))
        timeout = TIMEOUT if self.may_drop else None
        return open_container(location, options, format=self.format, timeout=timeout)
