"""From overrides to components, and the only folder that imports Hydra.

`overrides` reads what the user gave, `compose` applies it to a command's defaults, `build` makes the components, and
a `Job` holds them.
"""
