-- Grain: none. Gives a type to a column that has held only nulls.
alter table {{ store | name }} alter {{ column }} type {{ type }} using null
