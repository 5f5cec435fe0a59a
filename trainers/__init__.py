"""Trainer subclasses, their arguments and samplers."""
