"""A source is the files that are read together: one document with its annotations, or one file of many documents."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from eventive.data_loaders.account import Account, Place
from eventive.data_loaders.formats.brat import read_brat
from eventive.data_loaders.formats.records import JSON_FORMATS, read_documents_of, table_rows
from eventive.data_loaders.json_records import read_records
from eventive.data_loaders.text_files import read_lines
from eventive.documents import Document

LDC_FORMATS = ("ace05", "rich_ere")
FILE_PER_DOCUMENT = ("brat", *LDC_FORMATS)
FORMATS = (*JSON_FORMATS, "parquet", *FILE_PER_DOCUMENT)


@dataclass(frozen=True)
class Source:
    """`name` is the document's id; in a file of many documents, it goes before the number that stands in for one."""

    format: str
    paths: tuple[Path, ...]
    name: str = ""
    language: str | None = None

    def read(self, account: Account, variant: str = "full") -> Iterator[tuple[Place, Document]]:
        path = self.paths[0]
        if self.format == "starter":
            from eventive.data_loaders.starter import read_starter

            yield from ((Place("starter"), document) for document in read_starter()[self.name])
        elif self.format == "parquet":
            yield from read_documents_of(table_rows(path), "jsonl", account, self.name)
        elif self.format in JSON_FORMATS:
            records = read_records(read_lines(path), str(path), account)
            yield from read_documents_of(records, self.format, account, self.name)
        elif self.format == "brat":
            if document := read_brat(self.paths, self.name, account):
                yield Place(str(path)), document
        else:
            from eventive.data_loaders.ldc.reading import read_ldc

            if document := read_ldc(self, variant, account):
                yield Place(str(path)), document
