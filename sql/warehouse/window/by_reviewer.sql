-- Grain: one row per current row and reviewer who judged it, where each reviewer has a column.
-- A case that nobody judged has one row, with no reviewer, so that it still counts for the model.
create or replace temp view _by_reviewer as
with decided as (
    select
        d.*,
{% if keyed %}
        d.{{ "counted_case" if counted | default(false) else "case_id" }} as row_case,
{% else %}
        -- Rows are numbered by their content, so that their order cannot matter.
        (row_number() over (order by {% for name in content %}d.{{ name | name }}{{ ", " if not loop.last }}{% endfor %}))::varchar as row_case,
{% endif %}
        [{% for role in roles %}_{{ role }}_codes.code{{ ", " if not loop.last }}{% endfor %}] as decisions
    from current_decisions as d
{% for role in roles %}
    left join _{{ role }}_codes on _{{ role }}_codes.spelling = d.{{ role }}
{% endfor %}
),

judged as (
    select *, list_filter(range({{ roles | length }}), lambda place: decisions[place + 1] is not null) as places from decided
)

select * exclude (decisions), decisions[reviewer_place + 1] as human_code
from (
    select * exclude (places), unnest(case when len(places) > 0 then places else [null] end)::integer as reviewer_place
    from judged
)
