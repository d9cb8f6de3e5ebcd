"""Opening a container, and setting up the decoder of its footage."""

from pathlib import Path
from typing import Any, NamedTuple, cast

import av
from av import FFmpegError, VideoFrame, VideoStream
from av.container import InputContainer
from av.stream import Disposition

from logcov.base.errors import LogcovError
from logcov.video.frames import MAX_FRAME_PIXELS, Picture, check_size
from logcov.video.packets.h264 import set_threads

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
_SMALL_PIXELS = 400 * 300  # a judgement: such frames decode faster than threads hand them over
_MOST_THREADS = 8  # a judgement: each holds frames of its own
# Before version 19, PyAV refuses a file whose title is not UTF-8, unless it is told otherwise.
_LENIENT: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
)


class Decoding(NamedTuple):
    """How a source's frames are decoded."""

    threads: int = 1
    rough: bool = False
    """Whether large H.264 may go without the smoothing of block edges in its B-frames."""


def open_container(name: str, options: dict[str, str], **keywords: Any) -> InputContainer:
    """Call `av.open` for reading, in any version of PyAV."""
    return cast(InputContainer, av.open(name, "r", options=options, **_LENIENT, **keywords))


def open_file(path: Path) -> InputContainer:
    with path.open("rb") as file:
        options = OPEN_OPTIONS | _NO_TRIAL if file.read(8)[4:] == b"ftyp" else OPEN_OPTIONS
    try:
        # The prefix keeps a name such as "http:x.mp4" from being taken for an address.
        return open_container(f"file:{path}", options)
    except FFmpegError:
        raise LogcovError(
            "cannot be opened: it is not a video, or it is cut or damaged at 0.00 s"
        ) from None


def video_stream(container: InputContainer, decoding: Decoding, live: bool = False) -> VideoStream:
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
    if decoder.name not in ("h264", "tiff"):
        # Decoders hide damage unless told to stop. These two report it anyway, and would also
        # stop at the odd metadata that many cameras write.
        decoder.options["err_detect"] = "crccheck+explode"
    small = decoder.width * decoder.height <= _SMALL_PIXELS
    if decoding.rough and decoder.name == "h264" and not small:
        # On four lab recordings this saved a fifth of the decoding. Leaving the filter out of all
        # frames saved a quarter, but the error then builds up, and spoils 35 times as many pixels.
        decoder.options["skip_loop_filter"] = "bidir"
    set_threads(stream, 1 if small else min(decoding.threads, _MOST_THREADS), may_wait=not live)
    return stream


def picture_of(frame: VideoFrame, stream: VideoStream) -> Picture:
    """Return a decoded frame with what only its stream knows about it."""
    codec = stream.codec_context.codec
    lossless_webp = codec.name == "webp" and frame.format.name == "argb"
    lossy = (codec.lossy and not lossless_webp) or codec.name == "gif"  # GIFs are often dithered
    aspect = stream.sample_aspect_ratio or stream.codec_context.sample_aspect_ratio
    return Picture(frame, lossy, float(aspect or 1))


def _may_be_cover(stream: VideoStream) -> tuple[bool, bool]:
    """Some programs store a cover as an ordinary track of one picture."""
    decoder = stream.codec_context
    return stream.frames == 1, decoder is None or decoder.name in ("mjpeg", "png")
