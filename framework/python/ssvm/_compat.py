"""What scikit-learn changed in version 1.6."""

from typing import Any

from sklearn.utils import validation


def validate(estimator: Any, X: Any, reset: bool, names_only: bool = False) -> Any:
    """The core looks for NaN itself, since it can say where."""
    options = {"accept_sparse": "csr", "dtype": "numeric"}
    if hasattr(validation, "validate_data"):
        return validation.validate_data(
            estimator, X, reset=reset, skip_check_array=names_only, ensure_all_finite=False, **options
        )
    if not names_only:
        return estimator._validate_data(X, reset=reset, force_all_finite=False, **options)
    estimator._check_feature_names(X, reset=reset)
    estimator._check_n_features(X, reset=reset)
    return X


class Tags:
    kernel: str

    def _more_tags(self) -> dict[str, Any]:
        excused = {"check_sample_weights_invariance": "the two fits share their optimum, and reach it to within tol"}
        return {"pairwise": self.kernel == "precomputed", "requires_y": True, "_xfail_checks": excused}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.target_tags.required = True
        if tags.estimator_type is None and getattr(self, "_estimator_type", None) == "classifier":
            from sklearn.utils import ClassifierTags

            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags
