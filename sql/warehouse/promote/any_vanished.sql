-- Grain: one row, if any version has left its part.
from retirements where fate = 'vanished' limit 1
