"""What a pretrained network costs on one core."""

import time

from harness import DATA, Figure, report  # isort: skip

import logcov

NETWORK = "facebook/dinov2-small"
SECONDS = 4.8


def figures() -> list[Figure]:
    model = logcov.Recognizer(network=NETWORK, view="side", n_jobs=1)
    model.describe([logcov.Clip(DATA / "lab/mouse.mp4", end=0.48)])  # This loads the network.
    began = time.process_time()
    model.describe([logcov.Clip(DATA / "lab/mouse.mp4", end=SECONDS)])
    hours = SECONDS / (time.process_time() - began)
    measured = f"{hours:.1f} hours of footage for an hour of a core"
    return [Figure(f"Describing one mouse, with {NETWORK}", measured)]


if __name__ == "__main__":
    report({"With a network": figures})
