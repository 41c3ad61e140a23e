-- Grain: one row per row of the user's query, with the columns that are needed.
create or replace temp table _answer as select {% for index in kept %}c{{ index }}, {% endfor %}true from _query
