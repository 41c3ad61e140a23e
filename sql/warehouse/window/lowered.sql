{# Macros.
   The place of each version that drops below a file whose name extends that of its own, and which holds its key too.
   `contest` lists the columns that two versions share if their paths must decide between them.
   The order is made for each key: one order of all files would move files that have nothing to do with these two. #}
{% macro lowered(versions, contest) %}
select base.load_id, base.position, base.contest, min(place) as lower_place
from (
    select load_id, position, hash({{ contest | join(", ") }}) as contest
    from {{ versions }}
    where load_id in (select load_id from places where under is not null)
) as base
join (
    select load_id, hash({{ contest | join(", ") }}) as contest from {{ versions }} where load_id in (select under from places)
) as longer using (contest)
join places on places.load_id = base.load_id and places.under = longer.load_id
group by all
{% endmacro %}
