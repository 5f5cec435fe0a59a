"""The two models, their processors and shared layers."""
