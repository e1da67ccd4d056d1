"""scikit-learn's trees, ensembles and pipelines."""
