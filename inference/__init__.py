"""The extractor, its back ends and its files."""
