-- Grain: one row per row to audit, with some cells that a user's suite checks.
select {{ position }} as _position, {% for cell in cells %}{{ cell }} as c{{ loop.index0 }}, {% endfor +%}
from {{ relation | name }}
order by 1
