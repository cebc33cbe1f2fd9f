"""Rating models, each a scikit-learn estimator."""
