import os

os.environ.setdefault("HF_HUB_OFFLINE", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")  # tiny networks gain nothing from threads

import pytest


@pytest.fixture(scope="session")
def encoders(tmp_path_factory):
    """Gives the folder of a tiny random encoder of a family."""
    from tests.tiny import save_encoder

    root = tmp_path_factory.mktemp("encoders")
    return lambda name="bert": root / name if (root / name).exists() else save_encoder(name, root / name)


@pytest.fixture(scope="session")
def trained(encoders, tmp_path_factory):
    """A JSEEGraph trainer that has learned `tiny.corpus()` by heart. Tests must not change it."""
    from tests.tiny import corpus, jseegraph_trainer

    trainer = jseegraph_trainer(encoders(), corpus(), tmp_path_factory.mktemp("trained"), max_steps=300)
    trainer.train()
    return trainer


@pytest.fixture(scope="session")
def model_folder(trained):
    return trained.args.output_dir
