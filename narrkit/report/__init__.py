"""The HTML report on runs, and the plots that it and the studies draw."""
