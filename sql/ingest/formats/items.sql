-- Grain: one row per item of each record's list, in file order; and, if it `stays`, one for a record that has none.
create or replace temp table {{ store | name }} as
select
{% for column in columns %}
    {{ column | name }},
{% endfor %}
    {{ "%s ->> '$'" % item if json else item }} as {{ item }},
    _row
from (
    select *, unnest({{ "case when len(_list_) > 0 then _list_ else [null] end" if stays else "_list_" }}) as {{ item }}
    from (select *, {{ items }} as _list_ from {{ source | name }})
)
