{# Macros: the rows of files that were staged together. `members` has each one's load id, shared file and number there. #}
{% from "ingest/staging/joint/positions.sql" import member, own %}

{% macro shared_rows(files, members) %}
    select members.load_id, {{ own("_position") }} as position, staged.* exclude (_file_index, _position)
    from (select file_index as _file_index, * from {{ files }}) as staged
    join {{ members }} as members on members.file = _file_index and members.member = {{ member("_position") }}
{% endmacro %}
