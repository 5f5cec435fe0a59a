"""The trainer of each kind of model."""

from eventive.trainers.base import EventTrainer
from eventive.trainers.jseegraph import JSEEGraphTrainer
from eventive.trainers.metor import MetorTrainer

TRAINERS: dict[str, type[EventTrainer]] = {"jseegraph": JSEEGraphTrainer, "metor": MetorTrainer}
