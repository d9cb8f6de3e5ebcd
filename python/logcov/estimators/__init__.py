"""The scikit-learn faces, and evaluation."""
