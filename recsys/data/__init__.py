"""Tables of ratings and films, and the ways to get them."""
