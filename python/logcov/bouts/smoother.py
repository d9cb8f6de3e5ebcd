"""The fixed-lag Viterbi smoother, which cpp/logcov/bouts/smoother.hpp explains."""

from typing import TypeAlias

from logcov import _core

Run: TypeAlias = _core.bouts.Run
Smoother: TypeAlias = _core.bouts.Smoother
