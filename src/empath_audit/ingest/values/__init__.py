"""SQL expressions that read a column of any type as text, numbers or times.

Each function takes the column's bare name and its DuckDB type. The expressions refer to the column unqualified.
"""

from empath_audit.ingest.values.cells import text_sql
from empath_audit.ingest.values.numbers import Number, number_sql
from empath_audit.ingest.values.times import Time, time_sql

__all__ = ["Number", "Time", "number_sql", "text_sql", "time_sql"]
