"""Forecasters: estimators whose rows are consecutive steps in time."""
