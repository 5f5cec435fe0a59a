"""Loading a corpus as a `datasets.DatasetDict`."""

from typing import TYPE_CHECKING, Any

from eventive.data_loaders.account import Account, Place
from eventive.data_loaders.plan import Location, make_plan
from eventive.data_loaders.reading import conclude, is_dataset, read_corpus, read_plan
from eventive.documents import EventiveError

if TYPE_CHECKING:
    from datasets import DatasetDict, IterableDatasetDict


def load_corpus(
    data: Location | Any,
    *,
    num_proc: int | None = None,
    streaming: bool = False,
    cache_dir: Location | None = None,
    **options: Any,
) -> "DatasetDict | IterableDatasetDict":
    """Load annotated data with typed features. A row is a document: `Document.from_dict(row)`.

    Args:
        data: A file, a folder, a corpus name, or a dataset to check and give this package's features.
        num_proc: Processes that read brat, ACE 2005 or Rich ERE documents.
        streaming: Read as the rows are used, and cache nothing.
        cache_dir: In place of the `datasets` cache. A change to a file, an option or a reader builds anew.
        options: `format`, `data_dir`, `language`, `splits`, `variant` and `skip_bad`, as for `read_corpus`.
    """
    import datasets

    from eventive.data_loaders.builders import builder_for, rows_of
    from eventive.data_loaders.features import FEATURES

    if is_dataset(data):
        parts = {}
        for split, documents in read_corpus(data, **options).items():
            found = ((Place(f"document {document.id}"), document) for document in documents)
            part = datasets.Dataset.from_list(list(rows_of(found, Account())), FEATURES)
            parts[split] = part.to_iterable_dataset() if streaming else part
        return datasets.IterableDatasetDict(parts) if streaming else datasets.DatasetDict(parts)

    builder = builder_for(plan := make_plan(data, **options), cache_dir)
    if streaming:
        plan.account.report(f"Streaming {', '.join(plan.splits)} from {plan.label}")
        return builder.as_streaming_dataset()
    try:
        builder.download_and_prepare(num_proc=num_proc)
    except datasets.exceptions.DatasetGenerationError as error:
        if isinstance(error.__cause__, EventiveError):
            raise error.__cause__ from None
        if num_proc:  # an error loses its cause on the way from a worker, so meet it again here
            read_plan(plan)
        raise
    sizes = {split: builder.info.splits[split].num_examples for split in plan.splits}
    conclude(plan.label, sizes, builder.account())
    return datasets.DatasetDict({split: builder.as_dataset(split) for split, size in sizes.items() if size})
