"""Fictional vendors' bills, entered rightly or with one fault, and the warnings that they get."""
