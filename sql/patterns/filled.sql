-- Grain: one row. How many judgements there are, how many have an id, and how many have each of the values.
select count(*), count(draw){% for value in values %}, count({{ value }}){% endfor %}

from judgements
