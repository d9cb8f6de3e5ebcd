"""Encrypted connections, which Python makes so that FFmpeg never has to.

FFmpeg checks no certificate unless told to, and does not pass that order on to the segments and
keys of HLS. Its TLS library, and where that looks for authorities, also differ between systems.
"""

import re
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.client import responses
from pathlib import Path
from select import select
from socketserver import ThreadingTCPServer
from threading import Thread
from urllib.error import HTTPError, URLError
from urllib.parse import SplitResult

import av

from logcov.base.clip import source_name
from logcov.base.errors import LogcovError

POLL = 0.05
"""Seconds between looks at whether to stop. A judgement: too short for anyone to notice."""
PLAIN_SCHEMES = {"rtsps": "rtsp", "rtmps": "rtmp", "tls": "tcp"}
_PORTS = {"rtsp": 554, "rtsps": 322, "rtmps": 443}  # FFmpeg's defaults
_REDIRECT = re.compile(rb"(?is)RTSP/1\.\d +3\d\d(?:.*?\nlocation: *(\S+))?")


def trusting(certificate: Path | None) -> ssl.SSLContext:
    """Return a context that trusts the system's authorities, and one PEM or DER file."""
    context = ssl.create_default_context()
    context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN  # A camera's own is not an authority's.
    if certificate is not None:
        try:
            data = certificate.read_bytes()
            text = data.decode("ascii", "ignore")
            context.load_verify_locations(cadata=text if "-----BEGIN" in text else data)
        except (OSError, ValueError):
            raise LogcovError(
                f"--trust {source_name(certificate)} is not a certificate file"
            ) from None
    return context


def cause_of(error: object) -> str:
    """Say what went wrong without the error's own text, which may quote a password."""
    match error:
        case HTTPError():
            return f"the server answered {error.code} {responses.get(error.code, '')}".strip()
        case URLError():
            return cause_of(error.reason)
        case ssl.SSLCertVerificationError():
            return (
                f"its certificate is not trusted: {error.verify_message.rstrip('.')}. To trust a "
                "camera's own, give --trust CERT.pem, and use the host name that it is made out to"
            )
        case av.error.ExitError() | TimeoutError():
            return "no answer"
        case av.FFmpegError() | OSError() if error.strerror:
            return str(error.strerror)
        case LogcovError():
            return str(error)
    return "the address or the answer is not valid"


@contextmanager
def tunnel(
    url: SplitResult, tls: ssl.SSLContext, timeout: float, fail: Callable[[str], None]
) -> Iterator[str]:
    """Give a plain URL on this machine that leads to `url`'s server, and to no other.

    The tunnel adds no password of its own, so it opens nothing to the machine's other users.
    """
    address = url.hostname, url.port or _PORTS.get(url.scheme, 0)

    def serve(near: socket.socket, *_: object) -> None:
        try:
            far = socket.create_connection(address, timeout)
            if url.scheme in PLAIN_SCHEMES:
                far = tls.wrap_socket(far, server_hostname=url.hostname)
            with far, suppress(OSError):  # FFmpeg sees the end, and says what it makes of it.
                _relay(near, far)
        except (OSError, ValueError, LogcovError) as error:
            fail(cause_of(error))

    with ThreadingTCPServer(("127.0.0.1", 0), serve) as server:  # type: ignore[arg-type]
        server.daemon_threads = True
        Thread(target=server.serve_forever, args=(POLL,), daemon=True).start()
        login = "".join(url.netloc.rpartition("@")[:2])
        try:
            yield url._replace(
                scheme=PLAIN_SCHEMES.get(url.scheme, url.scheme),
                netloc=f"{login}127.0.0.1:{server.server_address[1]}",
            ).geturl()
        finally:
            server.shutdown()


def _relay(near: socket.socket, far: socket.socket) -> None:
    recent = b""
    far.setblocking(False)  # TLS may wake us with a record that holds no data.
    while True:
        for source in select([near, far], [], [])[0]:
            try:
                data = source.recv(1 << 16)  # more than a TLS record, so that none is left over
            except ssl.SSLWantReadError:
                continue
            if not data:
                return
            if source is far:
                # FFmpeg would leave the tunnel, and before 8.1.3 would take the password along.
                recent = recent[-16:] + data
                if redirect := _REDIRECT.search(recent):
                    to = source_name((redirect[1] or b"another address").decode(errors="replace"))
                    raise LogcovError(f"it redirects to {to}; watch that if you trust it")
            (near if source is far else far).sendall(data)
