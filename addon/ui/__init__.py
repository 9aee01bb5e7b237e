"""Operators, menus and panels. They gather input, call one function and report."""

MODULES = ("light_operators", "document_operators", "bake_operators", "panels")
