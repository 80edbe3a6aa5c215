"""Many jobs from one command: each combination of some settings, here or through a launcher."""
