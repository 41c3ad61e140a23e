-- Grain: one row per row of the user's query.
create or replace temp view _unflattened as {{ query }}
