-- Grain: one row per set of orders of day, month and year under which some value is a date.
select
{% for order in orders %}
    {{ order }} is not null as {{ order }}_fits,
    min({{ order }}) as {{ order }}_first,
    max({{ order }}) as {{ order }}_last,
{% endfor %}
    bool_and(dmy = mdy) as same,
    arg_min(cell, first_row) as example,
    min(first_row) as first_row
from (
    select
{% for order, time in orders.items() %}
        {{ time }} as {{ order }},
{% endfor %}
        cell,
        first_row
    from (select {{ cell }} as cell, min(_row) as first_row from {{ relation | name }} group by all)
    where not {{ missing }}
)
where coalesce({{ orders | join(", ") }}) is not null
group by {{ orders | join("_fits, ") }}_fits
order by min(first_row)
