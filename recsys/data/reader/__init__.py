"""The steps from a file to a table of ratings; `recsys.data.files` puts them together."""
