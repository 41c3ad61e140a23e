-- Grain: one row per reading of a pair, oldest first. For SQLite.
select own.attribute, own.case_id, other.case_id, own.explained, own.note, own.author, own.given_at
from pair_readings as own
join pair_readings as other on other.reading = own.reading and other.side = 'approved'
where own.side = 'refused'
order by own.reading
