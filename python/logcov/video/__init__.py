"""Sources to frames: upright, cropped, shrunk and timed, in blocks."""

from logcov.base.clip import as_clip, source_name
from logcov.video.files.folders import frame_files
from logcov.video.frames import Frames, Mode
from logcov.video.kinds import holds_masks
from logcov.video.packets.damage import DamagedVideoError
from logcov.video.preparing import Preparer
from logcov.video.reading import Probe, probe, read, read_picture, read_stretches
from logcov.video.sources import AssumedRateWarning, files_of, is_clip, join_chapters, rates_for
from logcov.video.writing import write_video

__all__ = [
    "AssumedRateWarning",
    "DamagedVideoError",
    "Frames",
    "Mode",
    "Preparer",
    "Probe",
    "as_clip",
    "files_of",
    "frame_files",
    "holds_masks",
    "is_clip",
    "join_chapters",
    "probe",
    "rates_for",
    "read",
    "read_picture",
    "read_stretches",
    "source_name",
    "write_video",
]
