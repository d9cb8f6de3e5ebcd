"""Files, playlists, certificates and passwords, with servers on the loopback addresses."""

import re
import ssl
import subprocess
from base64 import b64encode
from hashlib import md5
from pathlib import Path
from socketserver import StreamRequestHandler
from urllib.request import parse_http_list, parse_keqv_list

import numpy as np
import pytest

from logcov import LogcovError
from logcov.demo import draw_clip
from logcov.video.frames import Loss
from logcov.video.live import Feed, connection
from timelines.clock import now
from timelines.server import certificate, encoded, packets_of, serving, site, until_lost

pytestmark = pytest.mark.usefixtures("steady_clock")
BASIC = f"Basic {b64encode(b'admin:hunter2').decode()}"
CHALLENGE = 401, {"WWW-Authenticate": 'Basic realm="camera"'}, b""
ALL = pytest.approx(np.arange(96) / 25)


@pytest.fixture(scope="module")
def frames():
    return draw_clip("walk", seconds=4, size=(64, 48))[:96]


@pytest.fixture(scope="module")
def segments(frames):
    parts = packets_of(frames)
    return [b"".join(parts[start : start + 24]) for start in range(0, 96, 24)]


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    return certificate(tmp_path_factory.mktemp("tls") / "own.pem")


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    return certificate(tmp_path_factory.mktemp("tls") / "other.pem")


def playlist(names, ended=True, head=""):
    body = "".join(f"#EXTINF:0.96,\n{name}\n" for name in names)
    return f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n{head}{body}{'#EXT-X-ENDLIST' * ended}\n".encode()


def locked(files, seen=None):
    """Answer with `files[path]`, for the right password."""

    def answer(request):
        if seen is not None:
            seen.append(request.headers["Authorization"])
        return files[request.path] if request.headers["Authorization"] == BASIC else CHALLENGE

    return answer


def refusal(url, **options):
    with pytest.raises(LogcovError) as error:
        until_lost(Feed(url, print, give_up=0, **options))
    assert "hunter2" not in str(error.value)
    return str(error.value)


def times_of(url, **options):
    items = list(Feed(url, print, give_up=3, **options))
    assert not any(isinstance(picture, Loss) for _, picture in items)
    return [shown for shown, _ in items]


def test_a_file_with_its_index_at_the_end_is_read_and_ends(frames):
    data = encoded(frames, "mp4")
    free = (1 << 20).to_bytes(4) + b"free" + bytes((1 << 20) - 8)
    index = data.rindex(b"moov") - 4
    data = data[:index] + free + data[index:]

    def answer(request):
        rest = data[int(re.search(r"\d+", request.headers["Range"])[0]) :]
        return 206, {"Content-Length": len(rest)}, rest

    with site(answer) as url:
        assert times_of(url) == ALL


def test_a_cut_download_is_an_error_and_is_not_played_again(frames):
    data = encoded(frames)
    with site(lambda _: (200, {"Content-Length": len(data) + 188}, data)) as url:
        assert "cut at" in refusal(url)


def test_a_finished_encrypted_playlist_behind_a_redirect(own, segments):
    key = b"0123456789abcdef"
    command = ["openssl", "enc", "-aes-128-cbc", "-K", key.hex(), "-iv", "0" * 32]
    files = {
        f"/v/{n}.ts": subprocess.check_output(command, input=segment)
        for n, segment in enumerate(segments)
    }
    head = f'#EXT-X-KEY:METHOD=AES-128,URI="key",IV=0x{"0" * 32}\n'
    files |= {
        "/live": (302, {"Location": "/v/all"}, b""),
        "/v/all": b"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\none.m3u8\n",
        "/v/one.m3u8": playlist([f"{n}.ts" for n in range(4)], head=head),
        "/v/key": key,
    }
    with site(locked(files), own) as url:
        assert times_of(f"{url}/live", trust=own) == ALL


def growing(segments, listed):
    def answer(request):
        if request.path.endswith(".ts"):
            return segments[int(request.path[1:-3])]
        count, ended = listed()
        return playlist([f"{n}.ts" for n in range(count)], ended)

    return answer


def test_a_live_playlist_is_followed_until_it_is_finished(monkeypatch, segments):
    monkeypatch.setattr(connection, "SILENCE", 0.7)  # less than a segment
    states = iter([(2, False), (3, False), (4, True)])
    with site(growing(segments, lambda: next(states))) as url:
        assert times_of(f"{url}/live.m3u8") == ALL


@pytest.mark.slow
def test_a_stalled_playlist_is_a_loss_and_is_not_played_again(monkeypatch, segments):
    monkeypatch.setattr(connection, "SILENCE", 0.5)
    start = now()
    with site(growing(segments, lambda: (3 + (now() > start + 4), False))) as url:
        items, came = [], []
        with pytest.raises(LogcovError, match="nothing new"):
            for item in Feed(f"{url}/live.m3u8", print, give_up=7):
                items.append(item)
                came.append(now() - start)
    times = [shown for shown, picture in items if not isinstance(picture, Loss)]
    assert len(items) - len(times) == 2
    assert 86 <= len(times) <= 96
    # Each segment ends as it is fetched: the third at the start, and the fourth on the return.
    assert items[-10][0] == pytest.approx(2.5 + came[-10] - connection.PAUSE, abs=0.6)


@pytest.mark.parametrize("scheme", ["https", "HTTPS", "rtsps", "rtmps", "tls"])
@pytest.mark.parametrize("fault", ["unknown", "another's", "wrong name"])
def test_nothing_is_sent_to_an_unverified_server(tmp_path, own, other, scheme, fault):
    heard = []

    class Listener(StreamRequestHandler):
        def handle(self):
            heard.append(self.rfile.read(1))

    if fault == "wrong name":
        own = other = certificate(tmp_path / "elsewhere.pem", "IP:127.0.0.2")
    with serving(Listener, own) as address:
        url = f"{scheme}://admin:hunter2@{address}/live/a?key=hunter2"
        assert "--trust" in refusal(url, trust=None if fault == "unknown" else other)
    assert heard == []


@pytest.mark.parametrize("route", ["redirect", "segment", "key", "variant"])
@pytest.mark.parametrize("first", ["http", "https", "downgrade"])
def test_nothing_is_sent_to_an_unverified_server_further_on(own, other, segments, route, first):
    seen = []
    with site(locked({}, seen), None if first == "downgrade" else other) as far:
        answer = {
            "redirect": (302, {"Location": far}, b""),
            "segment": playlist([f"{far}/0.ts"]),
            "key": playlist(["0.ts"], head=f'#EXT-X-KEY:METHOD=AES-128,URI="{far}/key"\n'),
            "variant": f"#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\n{far}/a.m3u8\n".encode(),
        }[route]
        files = {"/a.m3u8": answer, "/0.ts": segments[0]}
        with site(locked(files), None if first == "http" else own) as url:
            message = refusal(f"{url}/a.m3u8", trust=own)
    assert ("not https" if first == "downgrade" else "--trust") in message
    assert seen == []


def test_a_reconnection_is_verified_too(own, other, frames):
    seen, said = [], []

    def answer(request):
        seen.append(request.path)
        request.server.socket.context.load_cert_chain(other)
        return [encoded(frames)]

    with site(answer, own) as url, pytest.raises(LogcovError, match="--trust"):
        list(Feed(url, said.append, give_up=1.5, trust=own))
    assert len(seen) == 1
    assert sum("--trust" in text for text in said) == 1


@pytest.mark.parametrize("route", ["redirect", "segment"])
def test_a_password_does_not_follow_to_another_host(route):
    seen = []
    with site(locked({}, seen), host="127.0.0.2") as far:
        far = far.replace("admin:hunter2@", "") + "/0.ts"
        answer = (302, {"Location": far}, b"") if route == "redirect" else playlist([far])
        with site(locked({"/a.m3u8": answer})) as url:
            assert "401" in refusal(f"{url}/a.m3u8")
    assert seen == [None]


def rtsp(reply, heard):
    class Handler(StreamRequestHandler):
        def handle(self):
            for line in self.rfile:
                heard.append(line)
                if line.startswith(b"CSeq"):
                    self.wfile.write(f"RTSP/1.0 {reply}\r\n".encode() + line + b"\r\n")

    return Handler


@pytest.mark.parametrize("scheme", ["rtsp", "rtsps"])
def test_a_password_does_not_follow_an_rtsp_redirect(own, scheme):
    heard = []
    asking = rtsp('401 No\r\nWWW-Authenticate: Basic realm="x"', heard)
    with serving(asking, host="127.0.0.2") as far:
        moved = rtsp(f"302 Moved\r\nLocation: rtsp://{far}/a", [])
        with serving(moved, own if scheme == "rtsps" else None) as near:
            message = refusal(f"{scheme}://admin:hunter2@{near}/a", trust=own)
    assert f"redirects to rtsp://{far}/a" in message
    assert heard == []


def test_a_playlist_opens_no_local_file(tmp_path, segments):
    (tmp_path / "0.ts").write_bytes(segments[0])
    with site(lambda _: playlist([(tmp_path / "0.ts").as_uri()])) as url:
        assert "cannot be read" in refusal(f"{url}/a.m3u8")


def test_digest_passwords_work_and_a_wrong_one_is_tried_once(frames):
    tries = []

    def digest(*parts):
        return md5(":".join(parts).encode()).hexdigest()

    def answer(request):
        if header := request.headers["Authorization"]:
            tries.append(given := parse_keqv_list(parse_http_list(header[7:])))
            middle = "n", given["nc"], given["cnonce"], "auth"
            if given["response"] == digest(digest("admin:r:p@ss"), *middle, digest("GET:/a")):
                return encoded(frames)
        return 401, {"WWW-Authenticate": 'Digest realm="r", nonce="n", qop="auth"'}, b""

    with site(answer) as url:
        assert "401" in refusal(f"{url}/a")
        assert len(tries) == 1
        assert times_of(f"{url}/a".replace("hunter2", "p%40ss")) == ALL


@pytest.mark.parametrize("saved", ["der", "notepad"])
def test_a_certificate_is_trusted_however_it_is_saved(tmp_path, own, frames, saved):
    text = "-----BEGIN CERT" + own.read_text().partition("-----BEGIN CERT")[2]
    notepad = text.replace("\n", "\r\n").encode("utf-8-sig")
    (path := tmp_path / "cert").write_bytes(
        ssl.PEM_cert_to_DER_cert(text) if saved == "der" else notepad
    )

    class Sender(StreamRequestHandler):
        def handle(self):
            self.wfile.write(encoded(frames))

    with serving(Sender, own) as address:
        assert until_lost(Feed(f"tls://{address}", print, trust=path)) == ALL


def test_trusting_what_is_no_certificate_is_refused():
    with pytest.raises(LogcovError, match="not a certificate"):
        Feed("https://127.0.0.1", print, trust=Path(__file__).parent / "absent.pem")


@pytest.mark.parametrize("scheme", ["http", "rtsps"])
@pytest.mark.parametrize("login", ["127.0.0.1:hunter2/x", "127.0.0.1:hunter2#", "a:[hunter2"])
def test_a_password_that_breaks_the_url_is_not_shown(capfd, scheme, login):
    with site(lambda _: 404) as url:
        assert "not valid" in refusal(url.replace("http", scheme).replace("admin:hunter2", login))
    assert "hunter2" not in "".join(capfd.readouterr())
