-- Grain: adds the two rows of one reading. For SQLite.
insert into pair_readings (reading, side, case_id, attribute, explained, note, author, given_at)
select next.reading, sides.column1, sides.column2, :attribute, :explained, :note, :author, :given_at
from
    (select coalesce(max(reading), 0) + 1 as reading from pair_readings) as next,
    (values ('refused', :refused), ('approved', :approved)) as sides
