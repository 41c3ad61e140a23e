-- Grain: one row, of the source that is listed again.
delete from listings where kind = $kind
