"""Packets to the frames that can be trusted, going on after damage."""

import errno
from collections import deque
from collections.abc import Iterator
from typing import cast

from av import CodecContext, FFmpegError, VideoCodecContext, VideoFrame, VideoStream
from av.video.frame import PictureType

from logcov.video.frames import MAX_FRAME_PIXELS, Loss
from logcov.video.packets.damage import VideoPacket
from logcov.video.packets.h264 import MOST_REORDERED, wait_for_threads

_WITH_ALPHA = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own decoders leave alpha out
_B_FRAME = PictureType.B


class Decoder:
    """Decodes a stream. After a spoilt frame it gives a Loss, and starts anew at a key frame.

    A stream that is joined between key frames is not damaged: it begins at its first key frame.
    """

    def __init__(self, stream: VideoStream) -> None:
        self._context = context = stream.codec_context
        tags = {name.lower(): value for name, value in stream.metadata.items()}
        if tags.get("alpha_mode") == "1" and context.name in _WITH_ALPHA:
            name = _WITH_ALPHA[context.name]
            self._context = cast(VideoCodecContext, CodecContext.create(name, "r"))
            self._context.options, self._context.thread_count = context.options, 1
        # A fault shows late, when the key frame to start from may be inside the decoder already.
        reordered = 0 if context.codec.intra_only else MOST_REORDERED
        self._sent: deque[VideoPacket] = deque(maxlen=context.thread_count + reordered)
        self._previous: VideoPacket | None = None
        self._latest: int | None = None  # the stamp of the last frame to come out
        self._waiting: list[VideoFrame] = []  # B-frames are only as good as the frame after them
        self._fresh, self._lost, self._joining = True, False, False
        self._wary = False  # of frames that are not key frames

    def decode(self, packet: "VideoPacket | None") -> Iterator[VideoFrame | Loss]:
        """Take the next packet, or None at the end."""
        if packet is not None and packet.is_corrupt:
            held = list(self.decode(None))
            # The last of these may be shown after frames that are lost.
            yield from held[: max(len(held) - self._context.reorder_depth, 0)]
            self._start_anew()
            yield Loss("part of the data is missing")
            return
        if packet is not None:
            if self._lost and not packet.is_keyframe:
                return
            if self._fresh:  # whatever happens, this one is not tried again
                self._joining = not packet.is_keyframe
                # The H.264 decoder itself gives nothing until the picture is whole.
                self._wary = (self._lost or self._joining) and self._context.name != "h264"
                self._fresh = self._lost = False
            else:
                self._sent.append(packet)
        previous, self._previous = self._previous, packet
        try:
            frames = [] if packet is not None else wait_for_threads(self._context, previous)
            frames += self._context.decode(packet)
        except FFmpegError as error:
            cause = f"a frame cannot be decoded ({error.strerror})"
            if error.errno == errno.EINVAL:  # how a decoder enforces max_pixels
                cause += f", or is past the limit of {MAX_FRAME_PIXELS:,} pixels"
            yield from self._recover(cause, packet is None)
            return
        for frame in frames:
            self._latest = frame.pts
            if self._wary and not frame.key_frame:
                continue
            if frame.is_corrupt:
                yield from self._recover("a frame has errors", packet is None)
                return
            self._wary = self._joining = False
            self._waiting.append(frame)
            if frame.pict_type != _B_FRAME or len(self._waiting) > MOST_REORDERED:
                ready, self._waiting = self._waiting, []
                yield from ready
        if packet is None:
            ready, self._waiting = self._waiting, []
            yield from ready

    def _recover(self, cause: str, ending: bool) -> Iterator[VideoFrame | Loss]:
        if not self._joining:
            yield Loss(cause)
        unseen = list(self._sent)
        while any(packet.pts == self._latest for packet in unseen):
            del unseen[0]
        self._start_anew()
        for packet in unseen:
            yield from self.decode(packet)
        if ending and not self._fresh:
            yield from self.decode(None)

    def _start_anew(self) -> None:
        self._context.flush_buffers()
        self._sent.clear()
        self._waiting.clear()
        self._fresh = self._lost = True
