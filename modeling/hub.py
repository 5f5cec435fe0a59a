"""Uploading a model's files, and nothing else."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from huggingface_hub import CommitInfo, HfApi, ModelCard
from huggingface_hub.errors import HfHubHTTPError

from eventive.documents import EventiveError

CARD = "README.md"
STUB = "modeling_eventive.py"
WEIGHTS = ("model.safetensors", "model.safetensors.index.json", "model-*-of-*.safetensors")
PROCESSOR_FILES = ("processor_config.json", "tokenizer.json", "tokenizer_config.json")
MODEL_FILES = ("config.json", *WEIGHTS, *PROCESSOR_FILES, STUB, CARD)

_LOCATION = re.compile(r'^name = ".*"  # this model\'s folder, or its name on the Hub$', re.MULTILINE)


def location_line(name: str = ".") -> str:
    """The line of a card's snippet that says where the model is."""
    return f'name = "{name}"  # this model\'s folder, or its name on the Hub'


def relocated(card: str, name: str = ".") -> str:
    return _LOCATION.sub(lambda _: location_line(name), card)


def is_model_card(text: str) -> bool:
    """Whether this is an eventive model's card, edited or not, and so no README of something else."""
    return text.startswith("---") and "library_name: eventive" in text


@contextmanager
def _naming(repo_id: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each version of the client raises its own HTTP library's errors
        refused = isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403)
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        advice = "; run `hf auth login` with a token that may write there" if refused else ""
        raise EventiveError(f"cannot push to {repo_id}: {reason}{advice}") from error


def create_repository(repo_id: str, private: bool | None = None, token: bool | str | None = None) -> str:
    """The full name of the repository, which may exist already."""
    with _naming(repo_id):
        return HfApi(token=token).create_repo(repo_id, private=private, exist_ok=True).repo_id


def upload_model(
    folder: Path,
    repo_id: str,
    *,
    private: bool | None = None,
    token: bool | str | None = None,
    revision: str | None = None,
    tags: Sequence[str] = (),
    commit_message: str | None = None,
    **commit_options: Any,
) -> CommitInfo:
    """Commit the `MODEL_FILES` of a scratch folder, whose card is first made to name the repository."""
    api, repo_id = HfApi(token=token), create_repository(repo_id, private, token)
    if (folder / CARD).exists():
        card = ModelCard(relocated((folder / CARD).read_text("utf-8"), repo_id))
        if tags:
            card.data["tags"] = list(dict.fromkeys([*(card.data.get("tags") or ()), *tags]))
        (folder / CARD).write_text(str(card) if tags else card.content, "utf-8")
    with _naming(repo_id):
        if revision and not revision.startswith("refs/") and not commit_options.get("create_pr"):
            api.create_branch(repo_id, branch=revision, exist_ok=True)
        return api.upload_folder(
            repo_id=repo_id,
            folder_path=folder,
            allow_patterns=list(MODEL_FILES),
            delete_patterns=list(WEIGHTS),  # an earlier model's, sharded otherwise, could be the ones to load
            revision=revision,
            commit_message=commit_message or "Upload model",
            **commit_options,
        )
