"""One reader or writer a format. A reader produces records in the JSON Lines form, for `assemble` to check."""
