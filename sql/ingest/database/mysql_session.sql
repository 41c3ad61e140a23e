-- Grain: no rows.
-- A TIMESTAMP is spelt in the session's zone, and a server's sql_select_limit would drop rows without a word.
set time_zone = '+00:00', sql_select_limit = 18446744073709551615, lock_wait_timeout = 60;
set session transaction isolation level repeatable read, read only
