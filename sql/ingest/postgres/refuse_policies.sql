-- Grain: no rows.
-- With row_security off, the server refuses any query that a policy would filter. It thus tells whether one applies,
-- through views, partitions and functions, and with every exemption of owners and roles.
savepoint policies;
set local row_security = off
