# Written by `python tests/stubs.py`, for editors: these names load on first use.
# isort: skip_file
from lalite.plots.decisions import accuracy_coverage as accuracy_coverage
from lalite.plots.decisions import precision_recall as precision_recall
from lalite.plots.decisions import reliability as reliability
from lalite.plots.forecast import plot_forecast as plot_forecast
from lalite.plots.graph import to_graphviz as to_graphviz
from lalite.plots.learning import learning_curve as learning_curve
from lalite.plots.search import plot_choices as plot_choices
from lalite.plots.search import plot_convergence as plot_convergence
from lalite.plots.search import plot_hyperparameter as plot_hyperparameter
from lalite.plots.search import plot_tradeoff as plot_tradeoff
