-- Grain: one row per row of files that were read together, with the columns that each file's folders stand for.
{% from "ingest/staging/joint/positions.sql" import position %}
create or replace temp table _joint as
select
{% for column in columns %}
    log.{{ column | name }},
{% endfor %}
{% for column in added %}
    _files.folder{{ loop.index0 }} as {{ column | name }},
{% endfor %}
    log._row - _files.before as _row,
    {{ position("_files.member", "log._row - _files.before") }} as _position
from {{ log | name }} as log
asof join _files on log._row > _files.before
