-- Grain: one row per incoming row that is not stored already.
insert into {{ kind }}_versions by name select $load as load_id, * from _incoming
{{ "anti join _earlier on _earlier.twin = _incoming.position" if has_earlier }}
