-- Grain: one row per case of `_sampled`, in its order, with what a labeller may see. No decision is among it.
select
    mark(why || ':' || mark(case_id)) as item,
    case_id,
    why,
    shown.* exclude (case_id),
    text
from _sampled
left join (
    select distinct on (case_id) case_id, day{% for name in described %}, {{ name | name }}{% endfor %}

    from disagreements
    semi join _sampled using (case_id)
    order by all
) as shown using (case_id)
left join (
    select own.case_id, {{ "min(version.text)" if has_text else "null::varchar" }} as text
    from (select case_id, load_id, position from disagreement_rows semi join _sampled using (case_id)) as own
    join decisions_versions as version using (load_id, position)
    group by own.case_id
) using (case_id)
order by place
