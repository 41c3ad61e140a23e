-- Grain: one row, with the day on which the window starts: $earliest, or as late as it takes to hold $most judgements.
with days as (
    select day, sum(count(*)) over (order by day desc) - count(*) as later
    from disagreement_rows
    where day >= $earliest
    group by day
)

select coalesce(max(day) filter (later >= $most) + 1, $earliest) from days
