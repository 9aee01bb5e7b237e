"""Operators, menus and panels. They gather input, call one function and report."""
