"""What every part speaks: interfaces, records, errors, progress and output folders."""
