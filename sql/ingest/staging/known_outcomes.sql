-- Grain: one row per staged row. A blank outcome takes that of the latest row it outranked.
copy (
    select _rows.* exclude (_tie) replace (
{% for outcome in outcomes %}
        coalesce({{ outcome }}, _known{{ loop.index }}) as {{ outcome }}{{ "," if not loop.last }}
{% endfor %}
    )
    from _rows
    left join (from _outranked where not outranked) using (_position)
) to {{ path | text }} (format parquet)
