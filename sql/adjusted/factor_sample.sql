-- Grain: one row per sampled content, in order, with the number of rows that have it.
-- Rows are picked by a hash of their content, so neither order nor ids matter. Rows that are alike are picked
-- together, with a chance that grows with their number: a value that half the log shares is never missed.
{% set content = columns | join(", ") %}
{% set key = "hash(hash(" ~ content ~ "))" %}
{% set chance %}
greatest(0.0::double
{%- for column, by_group in chances.items() %}, [{{ by_group | list | map("double") | join(", ") }}][{{ column }} + 1]{% endfor %}
{%- for column, group, decision, by_class in reference_chances %},
    if({{ column }} = {{ group }}, if({{ decision }} = 1, {{ by_class[1] | double }}, {{ by_class[0] | double }}), 0)
{%- endfor %})
{%- endset %}
{% set range = (2 ** 64) | double %}
{% if not whole %}
with picked as materialized (
    select {{ key }} as key from factor_rows group by key having key / {{ range }} < count(*) * max({{ chance }})
)
{% endif %}
select *, {{ key }} / {{ range }} as draw, {{ chance }} as chance
from (
    select {{ content }}, count(*) as n
    from factor_rows
{% if not whole %}
    where {{ key }} in (from picked)
{% endif %}
    group by all
)
order by all
