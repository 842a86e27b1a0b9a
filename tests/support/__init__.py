"""Servers and shortcuts that tests share."""
