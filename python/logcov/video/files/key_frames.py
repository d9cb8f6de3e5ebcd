"""Some key frames of a file that has no index to seek by, such as MPEG-TS or raw H.264."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from av import FFmpegError, VideoFrame

from logcov.video.packets.damage import VideoPacket
from logcov.video.packets.decoding import Decoding, open_file, video_stream


def spread_key_frames(path: Path, most: int) -> Iterator[VideoFrame]:
    """Yield up to `most` sound key frames from all through the file, and decode no others."""
    with open_file(path) as container:
        stream = video_stream(container, Decoding())
        kept, stride = list[tuple[VideoPacket, VideoPacket]](), 1
        with suppress(FFmpegError):  # Whoever reads the whole file will report its damage.
            # The second field of an interlaced frame may be a packet of its own.
            pairs = pairwise(packet for packet in container.demux(stream) if packet.size)
            for number, pair in enumerate(pair for pair in pairs if pair[0].is_keyframe):
                if number % stride == 0:
                    kept.append(pair)
                if len(kept) > most:
                    kept, stride = kept[::2], 2 * stride
        decoder = stream.codec_context
        for pair in kept:
            with suppress(FFmpegError):
                frames = [frame for packet in (*pair, None) for frame in decoder.decode(packet)]
                yield from [each for each in frames if each.key_frame and not each.is_corrupt][:1]
            decoder.flush_buffers()
