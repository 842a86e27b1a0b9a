"""Spreadsheets as typed tables, and exact queries on them in embedded DuckDB."""

from knowledge.tables.plan import MOST_MATCHES, MOST_ROWS, BadQuery, Filter, Outcome, QueryPlan, Rows, Select
from knowledge.tables.schema import Column, Schema

__all__ = [
    "MOST_MATCHES",
    "MOST_ROWS",
    "BadQuery",
    "Column",
    "Filter",
    "Outcome",
    "QueryPlan",
    "Rows",
    "Schema",
    "Select",
]
