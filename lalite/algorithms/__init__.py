"""lalite's own algorithms, as plain scikit-learn estimators that know nothing of operators."""
