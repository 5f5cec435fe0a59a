"""Readers, writers and datasets builders."""
