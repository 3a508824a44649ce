"""LightGBM, XGBoost and CatBoost, made to take any labels, columns and column names."""
