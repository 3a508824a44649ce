"""These load the real default models, which are downloaded on the first run."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sample_data import digits, reviews

import lalite
from lalite import DataError, Hyperopt, LaliteError
from lalite.algorithms.neural.memo import EMBEDDINGS, Memo
from lalite.ops import BERT, KNN, LR, ImageAugment, Platt, Project, ResNet50, Ridge

transformers = pytest.importorskip("transformers")
huggingface_hub = pytest.importorskip("huggingface_hub")

MINI = "sentence-transformers/all-MiniLM-L6-v2"
SmallResNet = ResNet50(image_size=32)


def folder_of(name):
    files = ["*.json", "*.txt", "model.safetensors"]
    return huggingface_hub.snapshot_download(name, allow_patterns=files)


@pytest.fixture
def embedded():
    """How many rows have been embedded since the test began."""
    EMBEDDINGS.clear()
    before = EMBEDDINGS.rows_embedded
    return lambda: EMBEDDINGS.rows_embedded - before


def test_similarities_are_those_that_sentence_transformers_documents():
    texts = ["The weather is lovely today.", "It's so sunny outside!", "He drove to the stadium."]
    vectors = BERT().fit_transform(texts)
    assert vectors.shape == (3, 384)
    expected = [[1, 0.6660, 0.1046], [0.6660, 1, 0.1411], [0.1046, 0.1411, 1]]
    np.testing.assert_allclose(vectors @ vectors.T, expected, atol=1e-3)


@pytest.mark.slow
def test_odd_texts_embed_and_batches_do_not_matter():
    texts = pd.Series(["word " * 600, None, "", "größe 🙂 \ud800", "short"], dtype=object, name="t")
    together = BERT(max_length=10_000).fit_transform(texts)
    EMBEDDINGS.clear()
    apart = BERT(max_length=10_000, batch_size=1).fit_transform(texts)
    np.testing.assert_allclose(together, apart, atol=1e-5)
    assert together.columns[-1] == "bert383"


def test_other_settings_are_not_answered_from_memory():
    options = [{}, {"pooling": "cls"}, {"normalize": False}, {"max_length": 4}]
    vectors = [BERT(**each).fit_transform(["one two three four five"]) for each in options]
    assert len(np.unique(np.vstack(vectors), axis=0)) == 4


def test_a_search_embeds_each_text_once(embedded, tmp_path):
    X, y = reviews(60, "rotten_tomatoes")
    search = Hyperopt(BERT >> (LR | KNN), max_evals=6, random_state=0).fit(X.tolist(), y)
    assert set(search.summary().status) <= {"ok", "pruned"}
    assert embedded() == 60

    lalite.save(search.best_estimator_, path := tmp_path / "model.lalite")
    assert path.stat().st_size < 1_000_000
    assert lalite.load(path).predict(X.tolist()).tolist() == search.predict(X.tolist()).tolist()


def test_a_column_of_a_table_embeds():
    frame = pd.DataFrame({"review": ["a wonderful film", "a dreadful film"], "year": [1990, 2000]})
    pipeline = (Project(columns=["review"]) >> BERT >> LR).fit(frame, ["good", "bad"])
    new = frame.assign(review=["simply awful", "simply delightful"])
    assert pipeline.predict(new).tolist() == ["bad", "good"]


def test_features_are_those_that_the_models_own_classifier_reads():
    from sklearn.datasets import load_sample_image

    photo = load_sample_image("china.jpg").copy()
    features = ResNet50().fit_transform([photo])
    model = transformers.ResNetForImageClassification.from_pretrained("microsoft/resnet-50")
    prepare = transformers.AutoImageProcessor.from_pretrained("microsoft/resnet-50")
    layer = model.requires_grad_(False).classifier[1]
    logits = features @ layer.weight.numpy().T + layer.bias.numpy()
    expected = model(**prepare(photo, return_tensors="pt")).logits
    np.testing.assert_allclose(logits, expected.numpy(), atol=1e-3)


@pytest.mark.parametrize("planned", [SmallResNet, SmallResNet >> LR(solver="lbfgs")], ids=repr)
def test_a_search_embeds_each_image_once(planned, embedded, tmp_path):
    X, y = digits(200)
    X, y = X[y < 2][:30], y[y < 2][:30]
    search = Hyperopt(planned, max_evals=3, cv=3, random_state=0).fit(X, y)
    assert set(search.summary().status) <= {"ok", "pruned"}
    assert search.best_score_ > 0.85
    assert embedded() == 30
    assert ("head_C" in search.summary().pipeline[0]) == (planned is SmallResNet)

    lalite.save(search.best_estimator_, path := tmp_path / "model.lalite")
    np.testing.assert_array_equal(lalite.load(path).predict_proba(X), search.predict_proba(X))


def test_copies_are_embedded_once_for_all_of_a_calibrators_folds(embedded):
    X = np.random.default_rng(0).random((10, 8, 8))
    pipeline = (ImageAugment(random_state=0) >> SmallResNet >> Platt).fit(X, [0, 1] * 5)
    assert pipeline.predict_proba(X).shape == (10, 2)
    assert embedded() == 20


def test_images_of_any_size_feed_a_regressor():
    X = [np.full((height, 20, 3), height / 50) for height in (1, 3, 50)]
    assert (SmallResNet >> Ridge).fit(X, [0.5, 1.5, 2.5]).predict(X).shape == (3,)


@pytest.mark.parametrize(
    ("encoder", "X", "message"),
    [
        (ResNet50, ["a cat", "a dog"], "ResNet50 needs images"),
        (ResNet50, np.ones((2, 64)), "ResNet50 needs images"),
        (BERT, np.ones((2, 8, 8)), "BERT needs one column of text"),
        (BERT, pd.Series(["text", 3]), "BERT takes text"),
    ],
)
def test_the_wrong_kind_of_data_is_refused_before_any_download(encoder, X, message, tmp_path):
    with pytest.raises(DataError, match=message):
        (encoder(model_name=str(tmp_path)) >> LR).fit(X, [0, 1])


def test_with_no_network_the_error_names_the_model_and_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(LaliteError, match=f"'{MINI}' is not on this machine.*offline.*\nFix"):
        BERT(revision="main").fit_transform(["hello"])


def test_a_model_of_another_kind_is_refused():
    with pytest.raises(LaliteError, match="a bert model, not a ResNet"):
        ResNet50(model_name=MINI).fit_transform(np.ones((1, 8, 8)))


@pytest.fixture
def own_model(tmp_path):
    """A folder with the default text model, and a function that changes its settings."""
    folder = shutil.copytree(folder_of(MINI), tmp_path / "model")

    def change(**settings):
        config = folder / "config.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | settings))

    return folder, change


def test_a_folder_serves_and_is_read_again_once_changed(own_model):
    folder, change = own_model
    whole = BERT(model_name=str(folder)).fit_transform(["hello"])
    np.testing.assert_allclose(whole, BERT().fit_transform(["hello"]), atol=1e-5)
    change(num_hidden_layers=1)
    assert not np.allclose(whole, BERT(model_name=str(folder)).fit_transform(["hello"]), atol=1e-3)
    change(num_hidden_layers=7)
    with pytest.raises(LaliteError, match="lacks 16 of its weights"):
        BERT(model_name=str(folder)).fit_transform(["hello"])


def test_a_models_own_code_is_never_run(own_model):
    folder, change = own_model
    (folder / "own.py").write_text(f"open({str(folder / 'ran')!r}, 'w').close()")
    change(model_type="own", auto_map={"AutoConfig": "own.Config", "AutoModel": "own.Model"})
    with pytest.raises(LaliteError, match="custom code"):
        BERT(model_name=str(folder)).fit_transform(["hello"])
    assert not (folder / "ran").exists()


def test_progress_is_shown_on_request(embedded, capsys):
    BERT().fit_transform(["quiet"])
    assert capsys.readouterr() == ("", "")
    BERT(progress=True).fit_transform(["loud"])
    assert "Embedding" in capsys.readouterr().err


def test_the_memo_drops_what_was_longest_unused():
    memo, asked = Memo(most_bytes=16), []

    def look_up(keys):
        def embed(positions):
            asked.extend(keys[position] for position in positions)
            return [(position, np.array([float(keys[position])])) for position in positions]

        return memo.embeddings(keys, embed)[:, 0].tolist()

    for keys in ([1, 2, 1], [1], [3], [1, 2], [4, 5, 6]):
        assert look_up(keys) == keys
    assert asked == [1, 2, 3, 2, 4, 5, 6]


@pytest.mark.slow
def test_without_pytorch_operators_compose_and_using_one_names_the_extra():
    program = """if True:
        import sys
        from lalite.ops import BERT, LR, ResNet50, TorchMLP
        (BERT >> (LR | TorchMLP) | ResNet50).search_space().sample(3)
        assert "torch" not in sys.modules

        class Absent:
            def find_spec(self, name, *_):
                if name == "torch":
                    raise ModuleNotFoundError(name=name)

        sys.meta_path.insert(0, Absent())
        BERT().fit_transform(["hello"])
    """
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "BERT needs the package torch" in run.stderr
