"""A pretrained image model, which turns a picture into a vector.

Its files may be a stranger's. So transformers is given neither a name nor a folder, which it would
search for code, adapters and other weights, but only the architecture's own numbers, and tensors.
"""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from safetensors.torch import load_file

from logcov.base.errors import LogcovError
from logcov.features.network.files import CONFIG, DIGEST, PREPROCESSING, WEIGHTS, fetch
from logcov.video.frames import Pixels

_IMAGENET = {"image_mean": (0.485, 0.456, 0.406), "image_std": (0.229, 0.224, 0.225)}
_USUAL_SIDE = 224
"""ImageNet's customary constants, for whatever a model does not state."""
_LONGEST_SIDE = 1024
"""A judgement: twice what the largest common models take."""
_SUITABLE = "Use one such as DINOv2, ViT or ResNet, saved by transformers"


class PretrainedEncoder:
    def __init__(self, name: str, revision: str) -> None:
        try:
            config = _config(_read(fetch(name, revision, CONFIG)))
            unstated = revision.startswith(DIGEST) and not Path(name, PREPROCESSING).is_file()
            stated = {} if unstated else _read(fetch(name, revision, PREPROCESSING))
            self.shape = _shape(stated, getattr(config, "image_size", _USUAL_SIDE))
            self._gain, self._offset = _levels(stated)
            self._model = _model(config, fetch(name, revision, WEIGHTS))
            self(np.zeros((*self.shape, 3), np.uint8))
        except LogcovError:
            raise
        except Exception as error:  # Each architecture fails in its own way.
            raise LogcovError(f"it is damaged, or cannot be run on a picture: {error}") from error

    def __call__(self, picture: Pixels) -> NDArray[np.float32]:
        """Take RGB pixels of the height and width `shape`."""
        values = torch.from_numpy(picture * self._gain + self._offset).permute(2, 0, 1)
        with _one_thread(), torch.inference_mode():
            states = self._model(pixel_values=values[None]).last_hidden_state[0].numpy()
        if states.ndim == 3:  # A convolutional network's channels, rows and columns.
            return np.asarray(states.mean(axis=(1, 2)))
        # On the YouTube clips DINOv2's class token named 245 of 274, its patches 211, and both 237.
        has_token = hasattr(getattr(self._model, "embeddings", None), "cls_token")
        return np.array(states[0] if has_token else states.mean(axis=0))


def _read(path: Path) -> dict[str, Any]:
    return dict(json.loads(path.read_bytes()))


def _config(stated: dict[str, Any]) -> Any:
    kind = stated.get("model_type")
    if kind not in transformers.CONFIG_MAPPING or str(kind).startswith("timm"):
        raise LogcovError(
            f"it needs code from outside transformers, which logcov never runs. {_SUITABLE}"
        )
    make = transformers.CONFIG_MAPPING[kind]
    model = transformers.MODEL_MAPPING.get(make, None)
    # A model that is made of others may fetch them by name.
    if getattr(model, "main_input_name", None) != "pixel_values" or make.sub_configs:
        raise LogcovError(f"it is a {kind} model, which is not a plain image model. {_SUITABLE}")
    # The settings that all models share include the names of kernels to download and run.
    own = make().to_dict().keys() - transformers.PreTrainedConfig().to_dict().keys()
    return make(**{key: stated[key] for key in own & stated.keys() if not key.startswith("_")})


def _shape(stated: dict[str, Any], otherwise: Any) -> tuple[int, int]:
    """Return the height and width of what the model's own preprocessing would give it."""
    cropped = stated.get("do_center_crop", True) and stated.get("crop_size")
    size = cropped or stated.get("size") or otherwise
    if isinstance(size, dict):
        size = size.get("shortest_edge") or (size["height"], size["width"])
    height, width = map(int, np.broadcast_to(size, 2))
    if not 0 < min(height, width) <= max(height, width) <= _LONGEST_SIDE:
        raise LogcovError(
            f"it takes {width}x{height} pixels, and the limit is {_LONGEST_SIDE} a side"
        )
    return height, width


def _levels(stated: dict[str, Any]) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return the gain and the offset that take RGB bytes to the model's values."""
    scale = stated.get("rescale_factor", 1 / 255) if stated.get("do_rescale", True) else 1
    constants = [stated.get(key, usual) for key, usual in _IMAGENET.items()]
    used = constants if stated.get("do_normalize", True) else (0, 1)
    mean, deviation = (np.array(each, np.float32) for each in used)
    return np.asarray(scale / deviation), np.asarray(-mean / deviation)


def _model(config: Any, weights: Path) -> Any:
    with _quiet():
        model, report = transformers.MODEL_MAPPING[type(config)].from_pretrained(
            None,
            config=config,
            state_dict=load_file(weights),
            dtype=torch.float32,
            output_loading_info=True,
        )
    # They would be filled at random. A classifier is saved without the pooler, which is not used.
    if missing := [key for key in report["missing_keys"] if not key.startswith("pooler.")]:
        raise LogcovError(f"its {WEIGHTS} lacks weights that {CONFIG} needs: {min(missing)}")
    return model


@contextmanager
def _quiet() -> Iterator[None]:
    """Hide the bar, and the table of the classifier's weights that go unused."""
    output: Any = transformers.logging
    level, bars = output.get_verbosity(), output.is_progress_bar_enabled()
    output.set_verbosity(logging.ERROR)
    output.disable_progress_bar()
    try:
        yield
    finally:
        output.set_verbosity(level)
        if bars:
            output.enable_progress_bar()


@contextmanager
def _one_thread() -> Iterator[None]:
    """Pictures are shared among `n_jobs` threads instead, whose number then changes no vector."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
