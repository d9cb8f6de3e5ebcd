"""HTTP and HLS, fetched for FFmpeg so that every connection is checked in the same way."""

import io
import re
import ssl
import string
from base64 import b64encode
from collections.abc import Callable
from http.client import HTTPException, HTTPResponse
from urllib import request
from urllib.parse import quote, unquote, urljoin, urlsplit

from av import FFmpegError

from logcov.base.errors import LogcovError
from logcov.video.live.tunnel import cause_of
from logcov.video.packets.decoding import open_container

_FAILURES = (OSError, ValueError, HTTPException, FFmpegError, LogcovError)
_LINK = re.compile(r'(?m)^[^#\s][^\r\n]*|(?<=URI=")[^"]+')
_LARGEST_WHOLE = 1 << 28  # bytes of a playlist or an encrypted segment; a judgement


class Web(request.BaseHandler):
    """What one connection fetches. After a failure, which `fail` is told of, all reads are empty.

    Nothing that FFmpeg calls may raise: PyAV would print the traceback, with its URLs.
    """

    handler_order = 0

    def __init__(
        self,
        url: str,
        tls: ssl.SSLContext,
        timeout: float,
        fail: Callable[[str], None],
        playlists: dict[str, str],
    ) -> None:
        """`playlists` is shared with earlier connections, and keeps what each one last listed."""
        self._tls, self._timeout, self._fail = tls, timeout, fail
        self._schemes = ("https",) if url.startswith("https") else ("http", "https")
        self._passwords = request.HTTPPasswordMgrWithDefaultRealm()
        self._cookies = request.HTTPCookieProcessor()
        self._playlists, self._stale = playlists, dict(playlists)
        self._ended = False
        self.burst = 0.0
        """The seconds of video that come at once: the length of an HLS segment."""
        response = self.get(url)
        pictures = response.headers.get_content_maintype() == "multipart"
        self.endless = pictures or response.length is None
        self.first = self._file(response, 0)
        self.format = "hls" if isinstance(self.first, io.BytesIO) else None

    def open(self, url: str, flags: int, options: dict[str, str]) -> io.IOBase:
        """Open a part of a playlist. This is PyAV's `io_open`."""
        start = int(options.get("offset", 0))
        try:
            if self._ended:
                return io.BytesIO()
            if not url.startswith("crypto+"):
                return self._file(self.get(url, start), start)
            with self.get(url.removeprefix("crypto+"), start) as response:
                size = int(options.get("end_offset", start + _LARGEST_WHOLE)) - start
                return _decrypted(response.read(size), options["key"], options["iv"])
        except _FAILURES as error:
            self.end(error)
            return io.BytesIO()

    def end(self, error: Exception | None = None) -> None:
        self._ended = True
        if error:
            self._fail(cause_of(error))

    def get(self, url: str, start: int = 0) -> HTTPResponse:
        digest = request.HTTPDigestAuthHandler(self._passwords)
        # Leave one try of urllib's six: cameras lock an account after a few wrong passwords.
        digest.retried = 5  # type: ignore[attr-defined]
        basic = request.HTTPBasicAuthHandler(self._passwords)
        secure = request.HTTPSHandler(context=self._tls)
        opener = request.build_opener(self, secure, digest, basic, self._cookies)
        asked = request.Request(quote(url, string.punctuation), None, {"Range": f"bytes={start}-"})
        response: HTTPResponse = opener.open(asked, timeout=self._timeout)
        if start and response.status != 206:
            response.close()
            raise LogcovError("the server cannot send a part of a file")
        return response

    def default_open(self, asked: request.Request) -> None:
        """urllib calls this before each connection, also after a redirect."""
        if asked.type not in self._schemes:
            raise LogcovError(f"it leads to an address that is not {' or '.join(self._schemes)}")

    def http_request(self, asked: request.Request) -> request.Request:
        """Keep an address's password for that host and port alone."""
        url = urlsplit(asked.full_url)
        if url.username is not None:
            host = url.netloc.rpartition("@")[2]
            login = unquote(url.username), unquote(url.password or "")
            self._passwords.add_password(None, f"{url.scheme}://{host}", *login)
            asked.full_url = url._replace(netloc=host).geturl()
        return asked

    https_request = http_request

    def _file(self, response: HTTPResponse, start: int) -> io.IOBase:
        if start or not response.peek().startswith(b"#EXTM3U"):
            return _Download(self, response, start)
        with response:
            text = response.read(_LARGEST_WHOLE).decode(errors="replace")
        if longest := re.search(r"#EXT-X-TARGETDURATION: *(\d+)", text):
            self.burst, self.endless = float(longest[1]), "#EXT-X-ENDLIST" not in text
            if self._stale.pop(response.url, None) == text:
                raise LogcovError("its playlist has nothing new")
            self._playlists[response.url] = text
        # FFmpeg does not learn of redirects, and so cannot complete the links itself.
        playlist = io.BytesIO(_LINK.sub(lambda link: urljoin(response.url, link[0]), text).encode())
        playlist.name = response.url  # where FFmpeg asks for it again
        return playlist


class _Download(io.RawIOBase):
    """A response as a file, in which FFmpeg can seek if the server allows it."""

    def __init__(self, web: Web, response: HTTPResponse, start: int) -> None:
        self._web, self._response = web, response
        self._reached = self._wanted = start
        self._size = start + (response.length or 0)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._response.status == 206 and self._size > 0

    def seek(self, offset: int, whence: int = 0) -> int:
        self._wanted = offset + (0, self._wanted, self._size)[whence]
        return self._wanted

    def read(self, size: int = -1) -> bytes:
        try:
            if 0 < self._size <= self._wanted:
                return b""
            if self._wanted != self._reached:
                self._response.close()
                self._response = self._web.get(self._response.url, self._wanted)
            data = self._response.read1(size)
            if not data and self._size:
                raise LogcovError("the download stopped early")
        except _FAILURES as error:
            self._web.end(error)
            return b""
        self._reached = self._wanted = self._wanted + len(data)
        return data

    def close(self) -> None:
        self._response.close()


def _decrypted(segment: bytes, key: str, iv: str) -> io.BytesIO:
    """Python has no AES, so FFmpeg is given the segment as a data URL."""
    url = f"crypto:data:video/mp2t;base64,{b64encode(segment).decode()}"
    with open_container(url, {"key": key, "iv": iv}, format="data") as container:
        return io.BytesIO(b"".join(map(bytes, container.demux())))
