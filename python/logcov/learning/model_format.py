"""The kind of file that holds a model. See docs/model-file.md."""

from logcov.base.container import Container

FORMAT = Container("model", b"\x89LOGCOV\n", version=2)
