-- Grain: one row per distinct value of a stored column in the window, with its rows.
select {{ column }}, count(*) from current_decisions where {{ column }} is not null group by all
