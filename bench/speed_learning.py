"""How the default classifier's time, memory and file grow with the training set."""

import pickle
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import DATA, Figure, best_time, report  # isort: skip

import numpy as np

import logcov
from logcov.features.blocks import Block
from logcov.segments.segments import join

SEGMENTS_AN_HOUR, SEGMENTS_A_CLIP, SEGMENTS_A_SHORT_CLIP = 22_500, 50, 5
VIDEOS = sorted((DATA / "weizmann/videos").rglob("*.*"))[::6]
PREDICT = "import logcov; logcov.load(sys.argv[1], n_jobs=1).predict([sys.argv[2]])"
PLAIN = "from logcov.learning.model_file import load; load(sys.argv[1], 1).predict(sys.argv[2], 1)"
TRAIN = "import speed_learning; speed_learning.train_short(sys.argv[1], int(sys.argv[2]))"


@cache
def real() -> logcov.Segments:
    segments = join(logcov.Recognizer(view="side").describe(VIDEOS))
    return segments[segments.counts > 0]


def clips(like: logcov.Segments, count: int, length: int) -> Iterator[logcov.Segments]:
    """Yield clips of real segments, each with its features rescaled a little."""
    random, start = np.random.default_rng(count), 0.16 * np.arange(length)

    def rescaled(block: Block) -> Block:
        units = random.uniform(0.8, 1.2, block.means.shape)
        return block._replace(covariances=block.covariances * units[:, :, None] * units[:, None])

    for _ in range(count):
        rows = random.integers(len(like), size=length)
        blocks = {name: rescaled(block.rows(rows)) for name, block in like.blocks.items()}
        yield logcov.Segments(blocks, start, start + 0.32, like.descriptor, "", (0, start[-1] + 1))


def trained(sources: list[logcov.Segments], classes: int = 10) -> logcov.Recognizer:
    named = [replace(each, source=f"clip {i}") for i, each in enumerate(sources)]
    return logcov.Recognizer(n_jobs=1).fit(named, np.arange(len(sources)) % classes)


def cost(segments: int, classes: int) -> tuple[float, float]:
    """Return the time to train, and to label 1,000 more segments."""
    sources, queries = (
        list(clips(real(), count // SEGMENTS_A_CLIP, SEGMENTS_A_CLIP)) for count in (segments, 1000)
    )
    model = trained(sources, classes)
    return best_time(lambda: trained(sources, classes)), best_time(lambda: model.predict(queries))


def times() -> list[Figure]:
    usual = cost(10_000, 10)
    larger = {
        "100,000 segments against 10,000": (100_000, 10),
        "100 classes against 10": (10_000, 100),
    }
    rows = []
    for what, size in larger.items():
        training, labelling = np.divide(cost(*size), usual)
        measured = f"{training:.1f} times as long to train, {labelling:.1f} to predict"
        rows.append(Figure(what, measured, "at most 10", max(training, labelling) <= 10))
    return rows


def in_child(code: str, *arguments: object) -> list[float]:
    """Return the numbers that a new process prints, and then its peak memory in MB."""
    peak = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    command = [sys.executable, "-c", f"import sys; {code}; {peak}", *map(str, arguments)]
    *printed, kibibytes = subprocess.check_output(command, cwd=Path(__file__).parent).split()
    return [*map(float, printed), int(kibibytes) * 1024 / 1e6]


def train_short(path: str, count: int) -> None:
    """Print the MB of the caller's own Segments, which no training could do without."""
    sources = list(clips(pickle.loads(Path(path).read_bytes()), count, SEGMENTS_A_SHORT_CLIP))
    print(sum(a.nbytes for each in sources for block in each.blocks.values() for a in block) / 1e6)
    trained(sources)


def memory() -> list[Figure]:
    with TemporaryDirectory() as folder:
        model, like = Path(folder, "hour.logcov"), Path(folder, "real.pkl")
        hour = clips(real(), SEGMENTS_AN_HOUR // SEGMENTS_A_CLIP, SEGMENTS_A_CLIP)
        trained(list(hour)).save(model)
        like.write_bytes(pickle.dumps(real()))
        size, (predicting,) = model.stat().st_size / 1e6, in_child(PREDICT, model, VIDEOS[0])
        (plainly,) = in_child(PLAIN, model, VIDEOS[0])
        held, training = in_child(TRAIN, like, 20_000)
    rows = [
        ("A model of one labelled hour: its file", size, 40),
        ("The peak memory to load it and predict", predicting, 250),
        ("The same without scikit-learn, as the command line runs", plainly, 250),
        ("Training on 20,000 clips: peak memory, beside the given Segments", training - held, 600),
    ]
    return [
        Figure(what, f"{mb:.0f} MB", f"at most {most} MB", mb <= most) for what, mb, most in rows
    ]


if __name__ == "__main__":
    report({"The default classifier": times, "Its file and its memory": memory})
