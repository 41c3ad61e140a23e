-- Grain: one row per scored row, with its fine bin and its cell in an array by group, bin and labels.
-- The knots $k0, $k1... are quantiles, and each stretch between two of them is cut into $steps equal bins, so bins
-- are narrow wherever scores crowd. A knot has a bin to itself, which keeps a much-repeated score apart.
{% macro search(first, last) %}
{% if first == last and last == knots - 1 %}
{{ first }} * ($steps + 1)
{% elif first == last %}
{{ first }} * ($steps + 1) + ceil((score - $k{{ first }}) / ($k{{ first + 1 }} - $k{{ first }}) * $steps)::integer
{% else %}
{% set middle = (first + last + 1) // 2 %}
case when score < $k{{ middle }} then {{ search(first, middle - 1) }} else {{ search(middle, last) }} end
{% endif %}
{% endmacro %}
select score, bin, (key * $bins + bin) * {{ 3 ** (labels | length) }} + labels as cell
from (
    select *, ({{ search(0, knots - 1) }})::integer as bin
    from (
{% include "warehouse/counts/score_rows.sql" %}

    )
)
