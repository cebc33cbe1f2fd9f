"""Accuracy and speed beside other libraries; `make bench` runs it all."""
