"""METOR: argument roles, given triggers and typed entities."""
