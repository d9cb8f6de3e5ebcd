"""Video files, decoded a frame at a time."""

import errno
import re
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import av
from av import FFmpegError, VideoFrame, VideoStream
from av.container import InputContainer
from av.stream import Disposition

from logcov.base.errors import LogcovError
from logcov.video.clock import Clock
from logcov.video.damage import DamagedVideoError, Fault, avi_length, checked_packets
from logcov.video.frames import MAX_FRAME_PIXELS, Picture, check_size

# Formats that hold their own frames. Playlists and scripts (HLS, DASH, concat, SDP) are left out:
# they would have FFmpeg open other files and addresses.
_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,flv,asf,ogg,nut,mxf,dv,rm,wtv,ivf,yuv4mpegpipe,dhav,cine,ser,"
    "h264,hevc,m4v,mpegvideo,obu,av1,mjpeg,mpjpeg,gif,apng,image2,"
    "png_pipe,jpeg_pipe,bmp_pipe,tiff_pipe,webp_pipe,pgm_pipe,ppm_pipe,pbm_pipe,pam_pipe"
)
OPEN_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": _FORMATS,
    "pattern_type": "none",  # "%d" in a picture's name is not a sequence
    "default_delay": "0",  # so that a GIF without delays states no duration
    "max_pixels": str(MAX_FRAME_PIXELS),
}
# FFmpeg decodes up to 20 frames on trial to learn what an MP4's header states anyway.
_NO_TRIAL = {"probesize": "32", "skip_frame": "all"}
_INDEXED_FORMATS = ("mov", "matroska", "avi")
_SMALL_PIXELS = 400 * 300  # such frames decode faster than threads can hand them over
_MOST_THREADS = 8  # each holds frames of its own
_MARKED = "a frame has errors"
_SHORTEST_SEEK = 2.0


def video_stream(container: InputContainer, threads: int) -> VideoStream:
    """Return the stream that holds the footage, with its decoder set up."""
    streams = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    if not streams:
        raise LogcovError("it holds no video")
    stream = min(streams, key=_may_be_cover)
    decoder = stream.codec_context
    if decoder is None:
        raise LogcovError("there is no decoder for its video")
    if decoder.width and decoder.height:
        check_size(decoder.width, decoder.height)
    decoder.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
    small = decoder.width * decoder.height <= _SMALL_PIXELS
    decoder.thread_count = 1 if small else min(threads, _MOST_THREADS)
    decoder.thread_type = "FRAME"
    return stream


def picture_of(frame: VideoFrame, stream: VideoStream) -> Picture:
    """Return a decoded frame with what only its stream knows about it."""
    codec = stream.codec_context.codec
    lossless_webp = codec.name == "webp" and frame.format.name == "argb"
    lossy = (codec.lossy and not lossless_webp) or codec.name == "gif"  # GIFs are often dithered
    aspect = stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio
    return Picture(frame, lossy, float(aspect or 1))


class VideoReader:
    """A local file, opened as far as its first frame."""

    def __init__(self, path: Path, fps: float | None, threads: int) -> None:
        self._path, self._fps, self._threads = path, fps, threads
        self.end = 0.0
        self._open()

    def pictures(self, start: float) -> Iterator[tuple[float, Picture]]:
        _, lossy, aspect = self.first
        frame, time = self._go_to(start)
        tick = self._clock.tick
        yield time, Picture(frame, lossy, aspect)
        for frame in self._frames:
            if (shown := tick(frame)) is not None:
                yield shown, Picture(frame, lossy, aspect)
        self.end = self._clock.end(frame)

    def close(self) -> None:
        self._resources.close()

    def _open(self) -> None:
        with ExitStack() as resources:
            self._file = resources.enter_context(self._path.open("rb"))
            self._container = resources.enter_context(_container(self._path, self._file.read(8)))
            self._stream = video_stream(self._container, self._threads)
            if self._stream.codec_context.name not in ("h264", "tiff"):
                # Decoders hide damage unless told to stop. These two report it anyway, and would
                # also stop at the odd metadata that many cameras write.
                self._stream.codec_context.options["err_detect"] = "explode"
            self._clock = Clock(self._stream, self._fps)
            self._frames = self._decode()
            # The generator refers back to this reader: left open, it would keep the decoder alive.
            resources.callback(lambda: self._frames.close())
            frame = next(self._frames, None)
            if frame is None:
                raise DamagedVideoError("it has no frames", 0.0)
            self._resources = resources.pop_all()
        self._clock.tick(frame)
        self._first_frame, self._at_start = frame, True
        self.first = picture_of(frame, self._stream)
        indexed = self._container.format.name.startswith(_INDEXED_FORMATS)
        self.seekable = indexed and self._clock.stamped

    @property
    def duration(self) -> float | None:
        stream, container = self._stream, self._container
        if not self._clock.stamped:
            return None
        ticks = (
            avi_length(self._file, stream) if container.format.name == "avi" else stream.duration
        )
        if ticks and stream.time_base:
            return float(ticks * stream.time_base)
        if not container.duration:
            return None
        # Matroska and FLV state when the longest stream ends. A tag may say when this one does.
        end, start = container.duration / av.time_base, self._first_frame.time or 0.0
        if tag := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
            end = min(end, 3600 * float(tag[1]) + 60 * float(tag[2]) + float(tag[3])) or end
        return end - start if end > start else end

    def _decode(self) -> Generator[VideoFrame, None, None]:
        """Yield the frames from the container's position on, up to the first sign of damage."""
        decoder, packet = self._stream.codec_context, None
        try:
            try:
                for packet in checked_packets(self._file, self._stream):
                    for frame in decoder.decode(packet):
                        if frame.is_corrupt:
                            raise DamagedVideoError(_MARKED, self._clock.time)
                        yield frame
                fault = None
            except Fault as found:
                fault = str(found)
            held_back = decoder.decode(None)
        except FFmpegError as error:
            cause = f"a frame cannot be decoded ({error.strerror})"
            if error.errno == errno.EINVAL:  # how a decoder enforces max_pixels
                cause += f", or is past the limit of {MAX_FRAME_PIXELS:,} pixels"
            raise DamagedVideoError(cause, self._clock.time) from None
        for frame in held_back:
            if frame.is_corrupt:
                raise DamagedVideoError(_MARKED, self._clock.time)
            yield frame
        if fault:
            raise DamagedVideoError(fault, self._clock.time)
        if decoder.thread_count > 1 and packet and all(f.pts != packet.pts for f in held_back):
            # PyAV swallows an error among the frames that the threads held back. One thread cannot.
            with closing(VideoReader(self._path, self._fps, threads=1)) as alone:
                deque(alone.pictures(self._clock.time), maxlen=0)

    def _go_to(self, start: float) -> tuple[VideoFrame, float]:
        """Return a frame at or before `start` from which decoding is exact, and its time."""
        if self.seekable and start > _SHORTEST_SEEK:
            self._at_start = False
            # Indexes go by decoding time, so the first try may land on a frame shown too late.
            for target in (start, start - _SHORTEST_SEEK):
                found = self._seek(target)
                if found and found[1] <= start:
                    return found
        if not self._at_start:
            self.close()
            self._open()
        self._at_start = False
        return self._first_frame, 0.0

    def _seek(self, target: float) -> tuple[VideoFrame, float] | None:
        stamp = self._clock.stamp_at(target)
        if stamp is None:
            return None
        self._frames.close()
        try:
            self._container.seek(stamp, stream=self._stream)
            self._frames = self._decode()
            frame = next(self._frames, None)
        except (FFmpegError, DamagedVideoError):
            return None  # decoding from the start will tell whether the file is at fault
        if frame is None or not frame.key_frame:
            return None
        time = self._clock.resume(frame)
        return None if time is None else (frame, time)


def _container(path: Path, head: bytes) -> InputContainer:
    options = OPEN_OPTIONS | _NO_TRIAL if head[4:] == b"ftyp" else OPEN_OPTIONS
    try:
        # The prefix keeps a name such as "http:x.mp4" from being taken for an address.
        return av.open(f"file:{path}", options=options, metadata_errors="replace")
    except FFmpegError:
        raise LogcovError(
            "cannot be opened: it is not a video, or it is cut or damaged at 0.00 s"
        ) from None


def _may_be_cover(stream: VideoStream) -> tuple[bool, bool]:
    """Some programs store a cover as an ordinary track of one picture."""
    decoder = stream.codec_context
    return stream.frames == 1, decoder is None or decoder.name in ("mjpeg", "png")
