-- Grain: one row per judgement that has both decisions. An automatic case has no human one.
-- `adverse` is a high-side override on the high side, and a refusal that was left to stand on the low side.
-- A case's judgements share its weight, so that it counts once however many people agree on it.
create or replace temp view _reviewed as
select
    *,
    model in ({{ favourable | join(", ") }}) as high,
    human not in ({{ favourable | join(", ") }}) as adverse,
    ({{ whole }}{{ " // count(*) over (partition by case_id)" if cases_repeat }})::bigint as share
from judgements
where human is not null and model is not null{{ " and traceable" if traceable_only }}
