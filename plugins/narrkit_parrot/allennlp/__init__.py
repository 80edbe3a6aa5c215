"""Section 3.1 with the paper's own models: AllenNLP's role labeller and constituency parser."""
