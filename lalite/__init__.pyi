# Written by `python tests/stubs.py`, for editors: these names load on first use.
# isort: skip_file
from lalite import metrics as metrics
from lalite import ops as ops
from lalite import plots as plots
from lalite import schemas as schemas
from lalite.errors import ConfigurationError as ConfigurationError
from lalite.errors import DataError as DataError
from lalite.errors import FormatError as FormatError
from lalite.errors import LaliteError as LaliteError
from lalite.errors import MissingExtraError as MissingExtraError
from lalite.errors import SchemaError as SchemaError
from lalite.errors import SearchError as SearchError
from lalite.errors import UsageError as UsageError
from lalite.metrics.diagnosis import diagnose as diagnose
from lalite.metrics.neutral import neutral_class as neutral_class
from lalite.pipeline.makers import from_json as from_json
from lalite.pipeline.makers import import_from_sklearn_pipeline as import_from_sklearn_pipeline
from lalite.pipeline.makers import make_choice as make_choice
from lalite.pipeline.makers import make_operator as make_operator
from lalite.pipeline.makers import make_pipeline as make_pipeline
from lalite.pipeline.makers import make_union as make_union
from lalite.pipeline.makers import parse as parse
from lalite.pipeline.operator import Operator as Operator
from lalite.pipeline.saving import load as load
from lalite.pipeline.saving import save as save
from lalite.plots.graph import to_graphviz as to_graphviz
from lalite.search.auto.estimators import AutoClassifier as AutoClassifier
from lalite.search.auto.estimators import AutoRegressor as AutoRegressor
from lalite.search.auto.planning import plan as plan
from lalite.search.backtest import backtest as backtest
from lalite.search.many_series import forecast_many as forecast_many
from lalite.search.strategies.gaussian_process import GaussianProcessSearch as GaussianProcessSearch
from lalite.search.strategies.grid import GridSearch as GridSearch
from lalite.search.strategies.random import RandomSearch as RandomSearch
from lalite.search.strategies.smac import SMAC as SMAC
from lalite.search.strategies.tpe import Hyperopt as Hyperopt
from lalite.search.strategies.tpe import HyperoptClassifier as HyperoptClassifier

__version__: str
