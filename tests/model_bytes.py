"""Taking a model file apart and sealing it again, from docs/model-file.md alone."""

import hashlib
import json
import struct
from pathlib import Path

SAMPLES = Path(__file__).parent / "models"


def opened(content):
    """Return the header and the arrays' bytes."""
    header_size, array_size = struct.unpack_from("<IQ", content, 12)
    return json.loads(content[24 : 24 + header_size]), content[24 + header_size :][:array_size]


def sealed(header, arrays, version=2):
    """Return a file with a valid checksum. `header` is bytes, or a value to write as JSON."""
    text = header if isinstance(header, bytes) else json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    body = b"\x89LOGCOV\n" + struct.pack("<IIQ", version, len(text), len(arrays)) + text + arrays
    return body + hashlib.sha256(body).digest()
