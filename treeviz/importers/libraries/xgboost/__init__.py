"""XGBoost's models and dumps."""
