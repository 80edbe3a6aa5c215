"""The page of `narrkit serve`. It calls only the public API, so it works with any component."""
