-- Grain: one row per staged row that repeats an earlier one, or that contradicts another of the same key and rank.
insert into _set_aside_rows
with compared as (
    select
        _position,
        _row,
        row({{ rank | join(", ") }}) as rank,
        row(true{% for value in meanings %}, {{ value }}{% endfor %}) as meaning,
        -- Rows that differ in a feature alone are copies. Their content picks the one to keep.
        row(true{% for stored in spelled + features %}, {{ stored | name }}{% endfor %}) as spelling
    from _rows
    semi join _repeated on _repeated.key_hash = hash({{ key | join(", ") }})
    anti join _set_aside_rows using (_position)
{% for stored in spelled %}
    left join _meanings as m{{ loop.index0 }}
        on m{{ loop.index0 }}._stored = {{ stored | text }} and m{{ loop.index0 }}._spelling = _rows.{{ stored | name }}
{% endfor %}
),

classified as (
    select
        _position,
        min(meaning) over same is distinct from max(meaning) over same as contradicts,
        row_number() over (same order by spelling, _row, _position) > 1 as repeats
    from compared
    window same as (partition by rank)
)

select
    _position,
    case when contradicts then 'quarantined' else 'duplicate' end,
    case when contradicts then $reason end
from classified
where contradicts or repeats
