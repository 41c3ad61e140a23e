-- Grain: one row if, in any row of the query's result, a column is blank, names another file, or differs from a second.
select true from _answer
where c{{ columns[0] }}{% if test == "blank" %} is null{% elif test == "foreign" %} <> $label{% else %}::varchar is distinct from c{{ columns[1] }}::varchar{% endif +%}
limit 1
