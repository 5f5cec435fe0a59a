"""The two models, their processors and shared layers."""

# Its first import registers the models, which imports the modules here: that must not begin halfway through one.
import transformers  # noqa: F401
