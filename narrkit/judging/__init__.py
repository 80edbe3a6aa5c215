"""Has a model, or a judge outside narrkit, choose between two runs' stories. `command` has the steps in order."""
