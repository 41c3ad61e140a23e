-- Grain: one row per case of the window that the model rated. Cases are drawn in the order of `lot` within `stratum`.
-- A lot follows from the log's id alone, keyed or not, and has nothing to do with the other samples that use its draw.
create or replace temp view _lots as
select
    sampled_case as case_id,
    {{ "stratum" if by_model else "0 as stratum" }},
    case_draw('label:' || {{ "keyed_draw" if keyed else "case_draw" }}(sampled_case)) as lot,
    labelled,
    settled  -- null without an answer
from (
    select sampled_case, count(coalesce({{ references | join(", ") }})) > 0 as labelled
    from {{ table }}
    group by sampled_case
    having count(coalesce({{ models | join(", ") }})) > 0
)
{% if by_model %}
left join (select sampled_case, min(model) as stratum from judgements group by sampled_case) using (sampled_case)
{% endif %}
left join _answers on _answers.case_id = sampled_case
