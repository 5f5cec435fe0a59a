"""JSEEGraph: entities, relations and events as one graph."""
