"""From overrides to components: `schema` describes them, `compose` applies overrides, `build` makes the objects."""
