-- Grain: one row per unit, reviewer, band of risk, band of score and group, among one side's judgements.
-- With `reasons`, among its overrides only, and per reason too. Sums are of whole numbers.
{% from "traces/macros.sql" import log_odds, place %}
select
    unit,
    reviewer,
    ({{ place("odds", risk_edges) }})::integer as band,
    ({{ place("score", score_edges) }})::integer as score_band,
    {{ group }}::integer as "group",
    {{ "override_reason" if reasons else "null::varchar" }} as reason,
    count(*) as judgements,
    count(*) filter (where adverse) as adverse_judgements,
    sum(share)::bigint as n,
    sum(share * adverse::integer)::bigint as events,
    sum(share::hugeint * round(odds * $fine)::bigint)::double as odds,
    sum(share::hugeint * round(score * $fine)::bigint)::double as score
from (
    select
        *,
        {{ log_odds(index) if index else "0.0::double" }} as odds,
{% if span %}
        least(greatest(coalesce((model_score - {{ span[0] | double }}) / {{ (span[1] - span[0]) | double }}, 0.5), 0), 1) as score
{% else %}
        0.0::double as score
{% endif %}
    from _reviewed
    where high = $high{{ " and high = adverse and advice_shown is not false" if reasons }}
)
group by all
