-- Grain: one row per combination of the stratum columns that has rows, in display order. It stops at $most.
select * from (select distinct {{ columns | join(", ") }} from judgements limit $most)
order by all
