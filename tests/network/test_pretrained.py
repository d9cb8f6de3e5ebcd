"""Real networks: tiny random ones in folders, and the smallest on the hub. `make check-network`."""

import json
import re

import numpy as np
import pytest

import logcov
from clip_sets import ACTIONS, filmed
from logcov import LogcovError
from logcov.features.network.network import Network

pytestmark = pytest.mark.network

DINO = "facebook/dinov2-small"
_TRANSFORMER = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
TINY = {
    "dinov2": _TRANSFORMER | {"image_size": 64, "patch_size": 8},
    "vit": _TRANSFORMER | {"image_size": 32, "patch_size": 8, "intermediate_size": 16},
    "resnet": {"embedding_size": 8, "hidden_sizes": [8, 16], "depths": [1, 1]},
}
PREPROCESSING = {"size": 32, "image_mean": [0.2, 0.4, 0.6], "image_std": [0.5, 0.3, 0.1]}


def picture(shape):
    return np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)


def tiny(folder, kind="vit", **more):
    """Save a classifier, as most published models are, and add `more` to its settings."""
    from transformers import AutoConfig, AutoModelForImageClassification

    config = AutoConfig.for_model(kind, **TINY[kind])
    AutoModelForImageClassification.from_config(config).save_pretrained(folder)
    (folder / "preprocessor_config.json").write_text(json.dumps(PREPROCESSING))
    stated = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(stated | more))
    return str(folder)


def by_transformers(name, pixels, mean, deviation):
    import torch
    from transformers import AutoModel

    values = torch.tensor((pixels / 255 - mean) / deviation).float().permute(2, 0, 1)
    with torch.no_grad():
        output = AutoModel.from_pretrained(name)(values[None])
    states = output.last_hidden_state[0]
    return output.pooler_output.ravel() if states.ndim == 3 else states[0]


@pytest.mark.parametrize("kind", TINY)
def test_a_folder_gives_what_automodel_gives(kind, tmp_path, capfd):
    name, pixels = tiny(tmp_path, kind), picture((32, 32))
    capfd.readouterr()
    encoder = Network.named(name).encoder()
    assert capfd.readouterr().err == ""
    expected = by_transformers(
        name, pixels, PREPROCESSING["image_mean"], PREPROCESSING["image_std"]
    )
    np.testing.assert_allclose(encoder(pixels), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "size", "mean", "deviation"),
    [
        (DINO, 384, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
        ("microsoft/resnet-50", 2048, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)),
        ("google/vit-base-patch16-224", 768, 0.5, 0.5),
    ],
)
def test_a_name_on_the_hub_gives_what_automodel_gives(name, size, mean, deviation):
    network, pixels = Network.named(name), picture((224, 224))
    assert re.fullmatch("[0-9a-f]{40}", network.revision) and network.size == size
    assert network.encoder().shape == (224, 224)
    expected = by_transformers(name, pixels, mean, deviation)
    np.testing.assert_allclose(network.encoder()(pixels), expected, atol=1e-3)


def test_the_commands_train_and_predict_with_the_smallest_network(tmp_path, run):
    for action in ACTIONS[:2]:
        (tmp_path / "clips" / action).mkdir(parents=True)
        for person in range(2):
            filmed(tmp_path / "clips" / action / f"{person}.mp4", [action], person)
    model, new = tmp_path / "model", filmed(tmp_path / "new.mp4", ACTIONS[:1], 3)
    assert run("train", tmp_path / "clips", "-o", model, "--network", DINO).status == 0
    assert logcov.load(model).network == DINO
    assert Network.named(DINO).revision in run("info", model, "--json").out
    answers = [run("predict", model, new, "--json", "-j", jobs).out for jobs in (1, 2)]
    assert answers[0] == answers[1] and json.loads(answers[0])[0]["label"] == ACTIONS[0]


def test_another_revision_is_not_replaced_by_the_latest():
    with pytest.raises(LogcovError, match="revision 0000"):
        Network(DINO, "0" * 40, 384).encoder()


def test_a_folder_may_leave_out_its_preprocessing(tmp_path):
    name = tiny(tmp_path)
    (tmp_path / "preprocessor_config.json").unlink()
    assert Network.named(name).encoder().shape == (32, 32)


def test_nothing_that_a_config_names_is_run_or_loaded(tmp_path):
    ran = tmp_path / "ran"
    named = {
        "auto_map": {"AutoModel": "own.Model", "AutoConfig": "own.Config"},
        "attn_implementation": "no such kernel",
        "_attn_implementation_internal": "no such kernel",
        "quantization_config": {"quant_method": "bitsandbytes", "load_in_8bit": True},
        "transformers_weights": "other.safetensors",
    }
    name = tiny(tmp_path, **named)
    (tmp_path / "own.py").write_text(f"open({str(ran)!r}, 'w')")
    assert Network.named(name).size == 16 and not ran.exists()


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"model_type": "bert"}, "a bert model, which is not a plain image model"),
        ({"model_type": "detr"}, "not a plain image model"),
        ({"model_type": "own"}, "code from outside transformers"),
        ({"num_hidden_layers": 2}, "lacks weights"),
        ({"hidden_size": 32}, "damaged"),
    ],
)
def test_an_unsuitable_model_is_refused_with_the_cause(tmp_path, more, message):
    with pytest.raises(LogcovError, match=message):
        Network.named(tiny(tmp_path, **more))


def test_other_weights_and_missing_folders_are_refused(tmp_path):
    name = tiny(tmp_path)
    (tmp_path / "model.safetensors").rename(tmp_path / "pytorch_model.bin")
    with pytest.raises(LogcovError, match="only safetensors"):
        Network.named(name)
    with pytest.raises(LogcovError, match="no such folder"):
        Network.named(str(tmp_path / "missing"))
    with pytest.raises(LogcovError, match="no folder, nor a name"):
        Network.named("./missing")
