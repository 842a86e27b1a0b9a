"""Spreadsheets as typed tables, and exact queries on them in embedded DuckDB."""

from knowledge.tables.plan import MOST_ROWS, Filter, Outcome, Plan
from knowledge.tables.schema import Column, Schema

__all__ = ["MOST_ROWS", "Column", "Filter", "Outcome", "Plan", "Schema"]
