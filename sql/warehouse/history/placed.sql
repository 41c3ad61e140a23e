{# Macros.
   Each live version with its part and, if it is no longer there, the load that found it gone. #}
{% macro placed(kind, key) %}
(
    select
        live.*,
        hash({{ key | join(", ") }}) as key_hash,
        loads.source,
        coalesce(vanished.by_load, gone.load_id) as left_by,
        vanished.by_load is null and gone.load_id is not null as part_gone
    from live_{{ kind }} as live
    join loads using (load_id)
    left join (from retirements where fate = 'vanished') as vanished using (load_id, position)
    left join gone_parts as gone on gone.kind = loads.kind and gone.source = loads.source
)
{% endmacro %}
