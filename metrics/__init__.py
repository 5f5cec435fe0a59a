"""Scoring predictions against gold. Nothing here imports torch until the `evaluate` module is asked for."""

from pathlib import Path

from eventive.metrics.analysis import calibration, error_breakdown
from eventive.metrics.scores import Scores, score, score_by

# What to give `evaluate.load`.
EVALUATE_MODULE = str(Path(__file__).with_name("event_scores.py"))

__all__ = ["EVALUATE_MODULE", "Scores", "calibration", "error_breakdown", "score", "score_by"]
