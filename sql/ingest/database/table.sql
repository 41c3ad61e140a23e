-- Grain: one row per row of a table, in any order. For any database. One statement sees one moment.
select {% for cell in cells %}{{ cell }} as c{{ loop.index0 }}{{ ", " if not loop.last }}{% endfor %} from {{ table }} t
{% if since %}
where t.{{ since[0] }} >= {{ since[1] }} or t.{{ since[0] }} is null
{% endif %}
