"""What narrkit adds to the paper: rules in place of its models, shorter evidence, and the shipped adapter's recipe."""
