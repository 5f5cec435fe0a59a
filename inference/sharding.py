"""One input annotated by all the processes that `accelerate launch` or `torchrun` starts, with one ordered output."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from tqdm.auto import tqdm

from eventive.documents import Document, EventiveError

# A process reads this far ahead, to find windows of like length. It bounds the memory of a stream.
_CHUNK_CHARACTERS = 400_000
_DOCUMENT_OVERHEAD = 50


def process_count() -> int:
    # A cluster may set WORLD_SIZE for a whole job; only a launcher sets LOCAL_RANK.
    return int(os.environ.get("WORLD_SIZE", 1)) if "LOCAL_RANK" in os.environ else 1


def is_first_process() -> bool:
    return process_count() == 1 or int(os.environ["RANK"]) == 0


def own_device(device: str | None) -> str | None:
    """This process's GPU, unless `device` names something more particular."""
    import torch

    if process_count() == 1 or device not in (None, "cuda") or not torch.cuda.is_available():
        return device
    return f"cuda:{int(os.environ['LOCAL_RANK']) % torch.cuda.device_count()}"


def chunks(documents: Iterable[Document], characters: int = _CHUNK_CHARACTERS) -> Iterator[list[Document]]:
    """Consecutive documents, about this much text at a time."""
    chunk, size = [], 0
    for document in documents:
        chunk.append(document)
        size += len(document.text) + _DOCUMENT_OVERHEAD
        if size >= characters:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def sharded_stream(extractor: Any, documents: Iterable[Document], **options: Any) -> Iterator[Document]:
    """`extractor.stream`, with each process annotating its share. The first process gets all results, in order.

    Every process must be given the same documents, and must run the iterator to its end.
    """
    if process_count() == 1:
        return extractor.stream(documents, **options)
    progress = options.pop("progress", False) and is_first_process()
    return _exchange(lambda share: list(extractor.stream(share, **options)), documents, progress)


def _exchange(
    annotate: Callable[[list[Document]], list[Document]], documents: Iterable[Document], progress: bool
) -> Iterator[Document]:
    from torch import distributed

    if started := not distributed.is_initialized():
        distributed.init_process_group("gloo")  # only Python objects travel
    rank, processes = distributed.get_rank(), distributed.get_world_size()
    try:
        with tqdm(unit=" documents", desc="Extracting", delay=1, disable=None if progress else True) as bar:
            for chunk in chunks(documents, processes * _CHUNK_CHARACTERS):
                share, mistake = [], None
                try:
                    share = annotate(chunk[rank::processes])
                except EventiveError as error:
                    mistake = str(error)
                _agree(mistake, [(document.id, len(document.text)) for document in (chunk[0], chunk[-1])], len(chunk))
                shares: Any = [None] * processes if rank == 0 else None
                distributed.gather_object(share, shares)
                if rank == 0:
                    yield from (shares[index % processes][index // processes] for index in range(len(chunk)))
                bar.update(len(chunk))
            _agree(None)
    finally:
        if started:
            distributed.destroy_process_group()


def _agree(mistake: str | None, *place: Any) -> None:
    """Stop all processes with one message if any met a mistake, or if they are at different places in the input."""
    from torch import distributed

    reports: list[Any] = [None] * distributed.get_world_size()
    distributed.all_gather_object(reports, (mistake, place))
    if found := next((message for message, _ in reports if message), None):
        raise EventiveError(found)
    if any(other != place for _, other in reports):
        raise EventiveError("the processes read different documents; give them all the same files, not a pipe")
