-- Grain: one row per row of the user's query. Its columns are numbered, since their names may repeat.
create or replace temp view _query(c{{ range(width) | join(", c") }}) as {{ query }}
