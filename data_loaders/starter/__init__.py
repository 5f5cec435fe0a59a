"""The starter corpus."""
