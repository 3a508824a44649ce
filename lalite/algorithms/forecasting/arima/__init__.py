"""ARIMA by exact maximum likelihood, on NumPy and LAPACK."""
