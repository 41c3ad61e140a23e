"""Scores tone with a Hugging Face text classifier: by ONNX Runtime if it has an ONNX file, and else by PyTorch."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import log_expit, softmax

from empath_audit.analyses.tone.model_files import DESCRIPTIONS, find_model
from empath_audit.errors import SettingsError
from empath_audit.ingest.paths import sha256_of
from empath_audit.settings.model import Settings, digest
from empath_audit.text import fold_name
from empath_audit.warehouse.tone import Scored

MAX_TOKENS = 512

_PLAIN_LABELS = {"negative": -1.0, "neg": -1.0, "neutral": 0.0, "neu": 0.0, "positive": 1.0, "pos": 1.0}
_QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
_LOCAL = {"local_files_only": True, "trust_remote_code": False}


class Classifier:
    """A text's tone is the mean of the labels' tones, weighted by their probabilities."""

    def __init__(self, name: str, settings: Settings) -> None:
        os.environ.update(_QUIET)
        os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
        if not (find_spec("transformers") and find_spec("onnxruntime")):
            raise SettingsError("tone.model: a classifier needs an extra. Run: pip install 'empath-audit[tone]'")
        self._name = name
        self._folder, self._weights = find_model(name, settings.resolve(name))
        with self._explained("be read"):
            config = json.loads((self._folder / "config.json").read_bytes())
            labels = [label for _, label in sorted((int(i), label) for i, label in config.get("id2label", {}).items())]
        if not any(kind.endswith("ForSequenceClassification") for kind in config.get("architectures") or ()):
            raise SettingsError(f"tone.model: config.json does not call '{name}' a text classifier. Name one that is.")
        self._tones = _tones_of(labels or ["LABEL_0", "LABEL_1"], settings.tone.labels)
        self._independent = config.get("problem_type") == "multi_label_classification"
        paths = [self._weights, *self._weights.parent.glob("*.onnx_data"), *(self._folder / f for f in DESCRIPTIONS)]
        self.identity = digest([self._tones, [sha256_of(p.name, p) for p in paths if p.is_file()]])[:16]

    def score(self, text: str) -> Scored:
        tokenizer, run = self._tokenizer, self._run
        with self._explained("score a text"):
            most = min(tokenizer.model_max_length, MAX_TOKENS)
            tokens = tokenizer(text, truncation=True, max_length=most, return_tensors="np")
            logits = np.asarray(run(tokens), float).reshape(len(self._tones))
        ids = tokens["input_ids"][0].tolist()
        unknown = ids.count(tokenizer.unk_token_id)
        words = len(ids) - tokenizer.num_special_tokens_to_add()
        tone = float(softmax(log_expit(logits) if self._independent else logits) @ self._tones)
        return Scored(round(tone, 4) if words > 2 * unknown and np.isfinite(tone) else None, words, words - unknown)

    @cached_property
    def _tokenizer(self) -> Any:
        with self._explained("load its tokenizer"):
            return import_module("transformers").AutoTokenizer.from_pretrained(self._folder, **_LOCAL)

    @cached_property
    def _run(self) -> Callable[[Any], Any]:
        if self._weights.suffix != ".onnx" and not find_spec("torch"):
            raise SettingsError(
                f"tone.model: '{self._name}' has no ONNX file. Name a model that has one, or run: pip install torch"
            )
        with self._explained("be loaded"):
            return _by_onnx(self._weights) if self._weights.suffix == ".onnx" else _by_torch(self._folder)

    @contextmanager
    def _explained(self, doing: str) -> Iterator[None]:
        """These libraries raise errors of many kinds, whose messages could quote a text."""
        try:
            yield
        except Exception as error:
            raise SettingsError(
                f"tone.model: '{self._name}' could not {doing} ({type(error).__name__}). Check that it is a whole "
                "text classifier that needs no code of its own."
            ) from None


def _tones_of(labels: list[str], declared: Mapping[str, float]) -> list[float]:
    if len(labels) < 2:
        raise SettingsError("tone.model: this model gives one number, not labels. Name a classifier.")
    listed, names = ", ".join(labels), [fold_name(label) for label in labels]
    if stray := [label for label in declared if fold_name(label) not in names]:
        raise SettingsError(f"tone.labels: the model has no label '{stray[0]}'. Its labels are: {listed}.")
    tones = _PLAIN_LABELS | {fold_name(label): tone for label, tone in declared.items()}
    if unclear := [label for label in labels if fold_name(label) not in tones]:
        raise SettingsError(
            f"tone.labels: give a tone from -1 to 1 for each of these labels of the model: {', '.join(unclear)}."
        )
    return [tones[name] for name in names]


def _by_onnx(weights: Path) -> Callable[[Any], Any]:
    runtime = import_module("onnxruntime")
    runtime.disable_telemetry_events()
    session = runtime.InferenceSession(str(weights), providers=["CPUExecutionProvider"])
    inputs = [item.name for item in session.get_inputs()]

    def run(tokens: Any) -> Any:
        given = {"token_type_ids": np.zeros_like(tokens["input_ids"]), **tokens}
        return session.run(None, {name: given[name].astype(np.int64) for name in inputs})[0]

    return run


def _by_torch(folder: Path) -> Callable[[Any], Any]:
    torch, kind = import_module("torch"), import_module("transformers").AutoModelForSequenceClassification
    model, loading = kind.from_pretrained(
        folder, dtype=torch.float32, weights_only=True, output_loading_info=True, **_LOCAL
    )
    if loading["missing_keys"]:  # they would be filled with random numbers
        raise KeyError

    def run(tokens: Any) -> Any:
        with torch.inference_mode():
            return model(**{name: torch.from_numpy(values) for name, values in tokens.items()}).logits.numpy()

    return run
