-- Grain: takes the rows of these days out of `daily`, except on the days in $held.
delete from daily where day between $first and $last and not list_contains($held::date[], day)
