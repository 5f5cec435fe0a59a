"""Fetching files from a pinned commit of a public repository, once."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from eventive.documents import EventiveError


def home() -> Path:
    """Where downloads are kept."""
    if chosen := os.environ.get("EVENTIVE_HOME"):
        return Path(chosen).expanduser()
    from huggingface_hub.constants import HF_HOME

    return Path(HF_HOME) / "eventive"


@dataclass(frozen=True)
class Origin:
    repository: str
    commit: str

    def url(self, path: str | None = None) -> str:
        """The address of one file, or of an archive of the whole commit."""
        base = f"{os.environ.get('EVENTIVE_MIRROR', 'https://github.com').rstrip('/')}/{self.repository}"
        return f"{base}/raw/{self.commit}/{path}" if path else f"{base}/archive/{self.commit}.zip"


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Give an empty folder that becomes `target` only if the block ends without an error."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=target.parent) as scratch:
        (folder := Path(scratch) / target.name).mkdir()
        yield folder
        if not target.exists():  # another process may have been quicker
            folder.rename(target)


def fetch(url: str, destination: Path, advice: str) -> None:
    """Download a file, or a zip archive's contents, to a path inside a `staged` folder."""
    with tempfile.TemporaryDirectory(dir=destination.parent) as cache:
        try:
            import datasets

            manager = datasets.DownloadManager(download_config=datasets.DownloadConfig(cache_dir=cache))
            found = Path(manager.download_and_extract(url))
        except Exception as error:  # each layer under the download manager has exceptions of its own
            raise EventiveError(f"could not download {url} ({type(error).__name__}). {advice}") from error
        if url.endswith(".zip") and not found.is_dir():
            raise EventiveError(f"{url} did not give a zip archive. {advice}")
        shutil.move(found, destination)
