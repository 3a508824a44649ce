"""Without an extra, its operators name what to install, before any fit."""

import subprocess
import sys

import pytest

import lalite
from lalite.errors import FormatError
from lalite.schemas.imports import imported

EXTRA_BY_OPERATOR = {
    "BERT": "torch",
    "CatBoostClassifier": "catboost",
    "CatBoostRegressor": "catboost",
    "RNN": "torch",
    "ResNet50": "torch",
    "SMOTE": "imblearn",
    "TorchMLP": "torch",
    "TorchMLPRegressor": "torch",
    "XGBClassifier": "xgboost",
    "XGBRegressor": "xgboost",
}
# Python takes a None in sys.modules for a package that is not there.
WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["catboost", "imblearn", "skorch", "xgboost", "transformers"]))

from pydoc import getdoc

from lalite import MissingExtraError, ops

for name in sys.argv[1:]:
    try:
        (getattr(ops, name) | ops.NoOp).search_space()
    except MissingExtraError as error:
        assert getdoc(getattr(ops, name)) == str(error)
        print(" ".join(str(error).splitlines()))
"""


def test_a_search_space_and_help_name_the_missing_extra():
    command = [sys.executable, "-c", WITHOUT_EXTRAS, *EXTRA_BY_OPERATOR]
    errors = subprocess.check_output(command, text=True).splitlines()
    for error, (name, extra) in zip(errors, EXTRA_BY_OPERATOR.items(), strict=True):
        assert error.startswith(f"{name} needs the package")
        assert f"lalite[{extra}]" in error


def test_a_trusted_module_that_fails_to_import_names_the_cause(tmp_path, monkeypatch):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop" / "models.py").write_text("import absent_package")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(FormatError, match="No module named 'absent_package'"):
        lalite.parse("from shop.models import Mine\npipeline = Mine", trusted=["shop.models.Mine"])


@pytest.mark.parametrize("path", ["json.Typo", "json:Typo"])
def test_a_misspelt_name_is_not_taken_for_a_missing_package(path):
    with pytest.raises(AttributeError, match="has no attribute 'Typo'"):
        imported(path)
