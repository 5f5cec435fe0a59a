"""ACE05 and Rich ERE, as the LDC delivers them."""
