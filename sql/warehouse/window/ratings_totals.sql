-- Grain: one row per total, case and human rater. Sums are in fixed point, so that the order of rows cannot matter.
{% set roles = ("human", "model", "outcome") %}
create or replace temp table _totals as
with doubtful as (
    -- A quarantined item is not a blank one, so no rule fills it in.
    select case_id from set_aside semi join standing_loads using (load_id) where fate = 'quarantined' and {{ "false" if wide else "case_id is not null" }}
)
{% for total in totals %}
{% set items = "construct in (" ~ total.parts | join(", ") ~ ")" %}
{% set size = total.parts | length %}
{{ "union all" if not loop.first }}
select
    {{ total.index }} as total,
    case_id,
    rater,
    anchor,
{% for role in roles %}
    {{ role }}_stated,
    case
        when {{ role }}_n = {{ size }} then {{ role }}_sum::double
        when case_id in (from doubtful) then null
{% if total.blanks == "zero" %}
        else {{ role }}_sum::double
{% elif total.blanks == "prorate" %}
        when 4 * {{ role }}_n >= 3 * {{ size }} then ({{ role }}_sum * {{ size }})::double / {{ role }}_n
{% endif %}
    end as {{ role }}_summed,
    {{ role }}_n = {{ size }} as {{ role }}_whole,
    {{ role }}_n > 0 as {{ role }}_begun{{ "," if not loop.last }}
{% endfor %}
from (
    select
        case_id,
        {{ rater }} as rater,
        -- The row that lends the total its day and groups.
        coalesce(min(construct) filter (construct = {{ total.index }}), min(construct)) as anchor,
{% for role in roles %}
        min({{ role }}) filter (construct = {{ total.index }}) as {{ role }}_stated,
        sum({{ role }}::decimal(18, 9)) filter ({{ items }}) as {{ role }}_sum,
        count({{ role }}) filter ({{ items }}) as {{ role }}_n{{ "," if not loop.last }}
{% endfor %}
    from _logged
    where {{ items }} or construct = {{ total.index }}
    group by all
)
{% endfor %}
