-- Grain: one row for the low end of the model's score, then one for the high end.
-- An end's band holds the scores beyond every override. Its edge runs from there to the $edge-th outermost override.
with compared as not materialized (
    select case_id, model_score as score, human <> model as overridden, human = $positive::tinyint as positive
    from judgements
    where human is not null and model is not null and model_score is not null
),

outermost as (
    select min(score, $edge) as lowest, max(score, $edge) as highest, count(*) as overrides
    -- People who judge one case tend to override it together, so it counts once.
    from (select {{ "distinct case_id, " if cases_repeat }}score from compared where overridden)
),

edges as (
    select overrides, lowest[1] as low, lowest[-1] as low_inner, highest[1] as high, highest[-1] as high_inner
    from outermost
),

counted as (
    select
        [
{% for band, edge in (("score < low", "score between low and low_inner"), ("score > high", "score between high_inner and high")) %}
            {
                low: min(score) filter ({{ band }}),
                high: max(score) filter ({{ band }}),
                n: count(*) filter ({{ band }}),
                positives: count(*) filter ({{ band }} and positive),
                edge_rows: count(*) filter ({{ edge }}),
                edge_overrides: count(*) filter ({{ edge }} and overridden),
                edge_positives: count(*) filter ({{ edge }} and positive)
            },
{% endfor %}
        ] as ends
    from compared, edges
    where score <= (select low_inner from edges) or score >= (select high_inner from edges)
)

select (select count(*) from compared) as compared, overrides, unnest(ends, recursive := true) from counted, edges
