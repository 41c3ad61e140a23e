-- Grain: adds one row to `erased_days` for each day touched.
-- Removes the cases in `_gone`, or the reviewers in it, from every table that can name them.
{% set column = "case_id" if kind == "case" else "reviewer" %}
{% set theirs = column ~ " in (select stored from _gone)" %}
insert into erased_days
select distinct local_day(decided_at, decided_at_utc) from decisions_versions where {{ theirs }};

{% if whole_rows %}
{% for table in ["decisions_versions", "set_aside"] + (["outcomes_versions"] if kind == "case" else []) %}
delete from {{ table }} where {{ theirs }};
{% endfor %}
{% else %}
update decisions_versions
set untraced = true
{% for name in behaviour %}
    , {{ name }} = null
{% endfor %}
{% if consent %}
    , consent = false
{% endif %}
{% if kind == "reviewer" %}
    , reviewer = null
{% endif %}
where {{ theirs }};
{% if kind == "reviewer" %}
update set_aside set reviewer = null where {{ theirs }};
{% endif %}
{% endif %}
