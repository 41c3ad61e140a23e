-- Grain: one row per row of the file, with labels in place of the codes that have a spelling.
select
{% for at in kept %}
{% if at in spellings %}
    coalesce(
        [{{ spellings[at].values() | map("text") | join(", ") }}][
            list_position([{{ spellings[at] | map("text") | join(", ") }}], {{ codes[at] }})
        ],
        {{ codes[at] }}
    ) as c{{ at }},
{% else %}
    c{{ at }},
{% endif %}
{% endfor %}
    rowid + 1 as _row
from {{ store | name }}
