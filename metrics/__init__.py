"""Scoring predictions against gold. Nothing here imports torch until the `evaluate` module is asked for."""

from eventive.metrics.analysis import calibration, error_breakdown
from eventive.metrics.scores import Scores, score, score_by

__all__ = ["Scores", "calibration", "error_breakdown", "score", "score_by"]
