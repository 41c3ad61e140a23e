-- Grain: one row. The rows whose decisions do not fit their route.
select
    count(*) filter (automatic) as automatic,
    count(*) filter (not automatic and human is null) as no_human,
    count(*) filter (automatic and model is null) as no_model,
    count(*) filter (human_set_aside <> model) as differing,
    count(*) filter (automatic and coalesce({% for stage in human_stages %}{{ stage }}, {% endfor %}null) is not null) as at_human_stage
from judgements
