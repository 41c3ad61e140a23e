import json
import math
from importlib.util import find_spec

import onnx.parser
import pytest

from empath_audit import audit
from empath_audit.analyses.tone.classifier import Classifier
from empath_audit.errors import SettingsError
from empath_audit.settings.load import validate
from empath_audit.settings.model import Settings
from support.logs import figure, full_settings, settings

REAL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
WORDS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "furious", "thanks", "form")
#: Each "furious" adds 1 to the first label's logit, and each "thanks" 1 to the second's.
GRAPH = """
<ir_version: 8, opset_import: ["" : 13]>
tiny (int64[b, t] input_ids, int64[b, t] attention_mask) => (float[b, 2] logits)
<float[8, 2] table = {0,0, 0,0, 0,0, 0,0, 0,0, 1,0, 0,1, 0,0}, int64[1] axes = {1}>
{
    each = Gather(table, input_ids)
    logits = ReduceSum<keepdims = 0>(each, axes)
}
"""


def tiny(folder, labels, **config):
    (folder / "onnx").mkdir(parents=True)
    onnx.save(onnx.parser.parse_model(GRAPH), folder / "onnx" / "model.onnx")
    (folder / "model.safetensors").write_text("never read, because there is an ONNX file")
    (folder / "vocab.txt").write_text("\n".join(WORDS))
    own = {
        "model_type": "bert",
        "architectures": ["BertForSequenceClassification"],
        "id2label": dict(enumerate(labels)),
    }
    (folder / "config.json").write_text(json.dumps(own | config))
    return str(folder)


def classifier(model, **labels):
    return Classifier(model, validate(Settings, settings(tone={"model": model, "labels": labels}), "settings"))


@pytest.mark.slow
def test_a_tone_is_the_labels_tones_weighted_by_their_probabilities(tmp_path):
    plain = classifier(tiny(tmp_path / "plain", ["NEGATIVE", "POSITIVE"]))
    assert plain.score("Furious furious form").tone == round(-math.tanh(1), 4)
    assert plain.score("thanks " * 600) == (1, 510, 510)
    assert plain.score("quelle honte") == (None, 2, 0)
    declared = classifier(tiny(tmp_path / "declared", ["anger", "joy"]), anger=-1, joy=0.5)
    assert declared.score("form").tone == -0.25
    assert declared.identity != classifier(str(tmp_path / "declared"), anger=-1, joy=1).identity


def test_what_is_not_plain_is_refused_with_a_remedy(tmp_path):
    model = tiny(tmp_path / "emotions", ["anger", "joy"])
    with pytest.raises(SettingsError, match="each of these labels of the model: joy"):
        classifier(model, anger=-1)
    with pytest.raises(SettingsError, match="no label 'angry'"):
        classifier(model, angry=-1, joy=1)
    with pytest.raises(SettingsError, match="a text classifier"):
        classifier(tiny(tmp_path / "encoder", ["neg", "pos"], architectures=["BertModel"]))
    with pytest.raises(SettingsError, match="there is no folder"):
        classifier(str(tmp_path / "absent"))


def test_a_models_own_code_is_never_run(tmp_path):
    model = tiny(tmp_path, ["neg", "pos"], model_type="own", auto_map={"AutoConfig": "own.Config"})
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"auto_map": {"AutoTokenizer": ["own.Reader", None]}}))
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(SettingsError, match="no code of its own"):
        classifier(model).score("form")
    assert not (tmp_path / "ran").exists()


def test_a_real_classifier_from_the_hub_tells_angry_messages_from_grateful_ones(messages, toned):
    if not find_spec("torch"):
        pytest.skip("this model has no ONNX file, so it needs PyTorch: pip install torch")
    try:
        classifier(REAL)
    except SettingsError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip("the model is not in the cache, and the hub cannot be reached")
    log = messages(200)
    log = log.filter(log["angry"] | log["message"].str.starts_with("Thank"))
    metrics = audit(log, full_settings({"text": "message"}, tone={"model": REAL}, **toned)).metrics
    assert figure(metrics, "tone_decision_rate", "human", "tone", "very negative")["n"] == log["angry"].sum()
    assert figure(metrics, "tone_decision_rate", "human", "tone", "very positive")["n"] == (~log["angry"]).sum()
