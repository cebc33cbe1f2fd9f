"""Run the chapters and build the book."""
