"""Finds the files of the classifier that the user names. This is the only code that downloads a model."""

from collections.abc import Container
from contextlib import suppress
from pathlib import Path

from empath_audit import progress
from empath_audit.errors import SettingsError

#: In order of preference.
WEIGHTS = ("onnx/model.onnx", "model.onnx", "model.safetensors", "pytorch_model.bin")

#: What describes a model and its tokenizer. No code is among it.
DESCRIPTIONS = (
    *("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
    *("vocab.txt", "vocab.json", "merges.txt", "bpe.codes", "spm.model", "spiece.model", "sentencepiece.bpe.model"),
)


def find_model(name: str, folder: Path) -> tuple[Path, Path]:
    """The model's folder and its weights. `folder` is where it would be, if `name` is a path."""
    if not folder.is_dir():
        if name.startswith((".", "/", "~")):
            raise SettingsError(f"tone.model: there is no folder {folder}. Check the path.")
        folder = _from_hub(name)
    present = [file for file in (*WEIGHTS, "config.json") if (folder / file).is_file()]
    return folder, folder / _choose(name, present)


def _choose(name: str, files: Container[str]) -> str:
    weights = [file for file in WEIGHTS if file in files]
    if not weights or "config.json" not in files:
        raise SettingsError(
            f"tone.model: '{name}' needs config.json and one of {', '.join(WEIGHTS)}. Name a text classifier."
        )
    return weights[0]


def _from_hub(name: str) -> Path:
    """A copy in the cache is used as it is, so that a night needs no network and scores do not drift."""
    from huggingface_hub import list_repo_files, snapshot_download, try_to_load_from_cache

    with suppress(ValueError):  # a malformed id, which is reported below
        for file in WEIGHTS:
            if isinstance(cached := try_to_load_from_cache(name, file), str):
                return Path(cached).parents[file.count("/")]
    progress.say(f"Downloading {name}")
    try:
        weights = _choose(name, list_repo_files(name))
        snapshot_download(name, allow_patterns=list(DESCRIPTIONS))  # first, so that cached weights mean a whole model
        return Path(snapshot_download(name, allow_patterns=[weights, f"{weights}_data"]))
    except SettingsError:
        raise
    except Exception as error:  # the hub's client passes on the errors of its HTTP library
        raise SettingsError(
            f"tone.model: '{name}' is not a folder, and could not be downloaded ({type(error).__name__}). Check the "
            "name and the network, or download the model elsewhere and name its folder."
        ) from None
