-- Grain: one row per row that fails a user's rule and has not been set aside yet.
insert into _set_aside_rows select _position, 'quarantined', $reason from _failing anti join _set_aside_rows using (_position)
