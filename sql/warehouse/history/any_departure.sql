-- Grain: one row if a part, or a row of one, has ever left a source, and otherwise none.
select true from loads where status = 'removed'
union all
select true from retirements where fate = 'vanished'
limit 1
