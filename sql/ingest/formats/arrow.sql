-- Grain: one row per row of a registered Arrow table.
from {{ table | name }}
