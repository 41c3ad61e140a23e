-- Grain: that of `_judgements`, whose `references` take the answers on cases that the model rated.
-- A case with any label in the log keeps it, and takes no answer.
delete from _answers
where case_id not in (
    select sampled_case
    from _judgements
    semi join _answers on _answers.case_id = sampled_case
    group by sampled_case
    having count(coalesce({{ references | join(", ") }})) = 0 and count(coalesce({{ models | join(", ") }})) > 0
);

update _judgements
set
{% for column, places in fills.items() %}
{% if none in places %}
    {{ column }} = a{{ places[none] }}{{ "," if not loop.last }}
{% else %}
    {{ column }} = case construct_code {% for code, place in places.items() %}when {{ code }} then a{{ place }} {% endfor %}end
{% endif %}
{% endfor %}
{% if role == "human" and "reviewer" in coded %}
    , reviewer = null  -- whoever the log names did not give this label
{% endif %}
from _answers
where _answers.case_id = sampled_case and settled
{% if role == "human" %}
    -- One row of a case, or the answer would count as several people who agree.
    and _judgements.rowid in (
        select j.rowid
        from _judgements as j
        semi join _answers on _answers.case_id = sampled_case
        qualify row_number() over (
            partition by sampled_case{{ ", construct_code" if "construct_code" in coded }}
            order by {% for name in models + coded if name not in ("reviewer", "load_id", "position", "pseudonym") %}j.{{ name | name }}{{ ", " if not loop.last }}{% endfor %}

        ) = 1
    )
{% endif %}
