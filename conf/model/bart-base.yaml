# BART, 140M parameters; the base of the backward baseline.
id: facebook/bart-base
