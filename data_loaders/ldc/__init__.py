"""ACE 2005 and Rich ERE, read from the folders that the Linguistic Data Consortium delivers."""
