import pytest

from tests.hub.support import FIXTURES, MODELS


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """A folder with each model under its name: the committed weights, as today's code saves them."""
    from eventive import Extractor

    root = tmp_path_factory.mktemp("saved")
    for name in MODELS:
        Extractor.from_pretrained(FIXTURES / "format-1" / name, device="cpu").save_pretrained(root / name)
    return root


@pytest.fixture(params=MODELS)
def model(request):
    return request.param
