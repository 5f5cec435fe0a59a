"""Loading a corpus as a `datasets.DatasetDict`."""
