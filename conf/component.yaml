# What narrkit.load adds one component to.
defaults: []
