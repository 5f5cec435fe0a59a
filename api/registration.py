"""Making the Auto classes and the pipeline know eventive, whichever of the two packages is imported first.

Registering needs torch, so it waits until the program itself imports `transformers`.
"""

from importlib import import_module

from wrapt import register_post_import_hook


def register_on_import() -> None:
    register_post_import_hook(lambda _: import_module("eventive.modeling.auto"), "transformers")
    register_post_import_hook(lambda _: import_module("eventive.inference.pipeline"), "transformers.pipelines")
