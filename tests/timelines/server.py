"""A camera on the loopback address."""

import io
import ssl
import subprocess
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import av

from logcov.video.frames import Loss
from timelines.clock import now


def encoded(frames, format="mpegts", codec="libx264"):
    """Return the frames as the bytes of a stream at 25 frames a second."""
    data = io.BytesIO()
    with av.open(data, "w", format=format) as container:
        height, width = frames[0].shape[:2]
        options = {"g": "12", "crf": "18"} if codec == "libx264" else {"g": "12"}
        stream = container.add_stream(codec, 25, options, width=width, height=height)
        stream.pix_fmt = {"mjpeg": "yuvj420p", "png": "rgb24"}.get(codec, "yuv420p")
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
        container.mux(stream.encode())
    return data.getvalue()


def packets_of(frames):
    """Return an MPEG-TS stream in one part for each frame."""
    data = encoded(frames)
    with av.open(io.BytesIO(data)) as container:
        starts = [packet.pos for packet in container.demux() if packet.size][1:]
    return [data[a:b] for a, b in zip([0, *starts], [*starts, None], strict=True)]


def paced(parts):
    """Yield 25 parts a second."""
    start = now()
    for count, part in enumerate(parts):
        yield max(0, start + count / 25 - now())
        yield part


def until_lost(feed):
    """Return the times of the pictures before the first loss."""
    times = []
    for shown, picture in feed:
        if isinstance(picture, Loss):
            feed.stop()
        else:
            times.append(shown)
    return times


def certificate(path, name="IP:127.0.0.1"):
    """Write a self-signed certificate with its key."""
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=cam"
    files = ["-addext", f"subjectAltName={name}", "-keyout", path, "-out", path]
    subprocess.run([*command.split(), *files], check=True, capture_output=True)
    return path


@contextmanager
def serving(handler, certificate=None, host="127.0.0.1"):
    """Run a server, with TLS if it has a certificate, and give its host:port."""
    with ThreadingHTTPServer((host, 0), handler) as server:
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"{host}:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def site(answer, certificate=None, host="127.0.0.1"):
    """Serve `answer(request)`, and give the URL, which has a password.

    An answer is an HTTP status, (status, headers, bytes), the bytes of a file, or the parts of a
    stream: bytes to send and seconds to wait.
    """
    finished = Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            match answer(self):
                case int(status):
                    headers, parts = {}, []
                case bytes(data):
                    status, headers, parts = 200, {"Content-Length": len(data)}, [data]
                case tuple((status, headers, data)):
                    parts = [data]
                case parts:
                    status, headers = 200, {}
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            with suppress(OSError):
                for part in parts:
                    if isinstance(part, bytes):
                        self.wfile.write(part)
                    else:
                        until = now() + part
                        while (left := until - now()) > 0 and not finished.wait(min(left, 0.02)):
                            pass

        def log_message(self, *_):
            pass

    with serving(Handler, certificate, host) as address:
        try:
            yield f"http{'s' if certificate else ''}://admin:hunter2@{address}"
        finally:
            finished.set()


@contextmanager
def camera(*answers):
    """Serve one answer to each connection, then 503s."""
    remaining = list(answers)
    with site(lambda _: remaining.pop(0) if remaining else 503) as url:
        yield f"{url}/live?password=hunter2"
