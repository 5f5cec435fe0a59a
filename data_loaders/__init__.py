"""Reading and writing annotated data. Importing this loads neither `datasets` nor torch."""

from eventive.data_loaders.catalog import credit_of
from eventive.data_loaders.inputs import stream_inputs
from eventive.data_loaders.loading import load_corpus
from eventive.data_loaders.reading import read_corpus, read_documents
from eventive.data_loaders.split_names import split_name
from eventive.data_loaders.writing import json_line, write_documents

__all__ = [
    "credit_of",
    "json_line",
    "load_corpus",
    "read_corpus",
    "read_documents",
    "split_name",
    "stream_inputs",
    "write_documents",
]
