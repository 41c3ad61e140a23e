-- Grain: one row. How the probabilities of one attribute add up, over all judgements.
{% macro weighed(value) %}coalesce(sum({{ "(weight / $heaviest * %s)::bigint" % value if weighted else value }}), 0)::double{% endmacro %}
select
    count(*) as rows,
    count(*) - count(total) as blank,
    count(*) filter (where total < $least) as short,
    count(*) filter (where total = 0) as zero,
    [
{% for column in columns %}
        {{ weighed("if(total is null, 0, %s)" % column) }},
{% endfor %}
        {{ weighed("greatest($certain - total, 0)") }}
    ] as masses
from (select *, {{ columns | join("::bigint + ") }}::bigint as total from judgements)
