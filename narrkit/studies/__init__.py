"""Studies with people. Each kind lays out sheets for raters, and scores the table of their responses."""
