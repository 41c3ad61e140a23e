-- Grain: one row per known origin of the window's texts.
select distinct if(generated, 'model', 'human') as origin from _judgements where generated is not null order by origin
