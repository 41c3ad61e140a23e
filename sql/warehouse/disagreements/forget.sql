-- Grain: that of `disagreement_rows`.
-- Takes out of `disagreement_rows` whatever has gone from the versions that it was made from.
{% set same = "version.load_id = own.load_id and version.position = own.position" %}
{% set untraced = "(version.untraced" ~ (" or version.consent is not true" if consent else "") ~ ")" %}
delete from disagreement_rows as own
where not exists (from decisions_versions as version where {{ same }});

update disagreement_rows as own
set reviewer = null
from decisions_versions as version
where {{ same }} and own.reviewer is not null and version.reviewer is null
{% for name in reviewer_columns %}
    and own.reviewer <> {{ name | text }}  -- a column's name, which no version holds
{% endfor %};

{% for name in behaviour %}
update disagreement_rows as own
set {{ name }} = null, trace_patterns = null
from decisions_versions as version
where {{ same }} and own.{{ name }} is not null
{% if name in ("hour", "day_position") %}
    and {{ untraced }}
{% elif name in stored %}
    and version.{{ name }} is null
{% endif %};
{% endfor %}
