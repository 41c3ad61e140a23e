{# Macros: expressions that read one cell as a TIMESTAMP. An instant is given in UTC. #}
{% from "ingest/values/cells.sql" import trimmed %}
{% from "ingest/values/numbers.sql" import ungrouped %}

{% macro in_utc(instant) %}make_timestamp(epoch_us({{ instant }})){% endmacro %}

{% macro iso_local(cell) %}try_cast({{ cell }} as timestamp){% endmacro %}

{% macro iso_instant(text) %}{{ in_utc("try_cast(%s as timestamptz)" % text) }}{% endmacro %}

{% macro strptime(text, format, trim) %}
{% set parsed %}try_strptime({{ trimmed(text) if trim else text }}, {{ format | text }}){% endset %}
    {{ in_utc(parsed) if "%z" in format or "%Z" in format or "%n" in format else parsed }}
{%- endmacro %}

{% macro has_full_year(time) %}year({{ time }}) >= 1000{% endmacro %}

{% macro matches(text, pattern) %}regexp_full_match({{ text }}, {{ pattern | text }}){% endmacro %}

{# Times that are written as numbers. A spreadsheet's 1.77E+12 has lost the digits that gave the day. #}
{% macro typed_number(cell) %}{{ cell }}::double{% endmacro %}

{% macro written_number(text) %}
    (case when not contains(lower({{ text }}), 'e') then {{ ungrouped(text) }} end)
{%- endmacro %}

{% macro number_within(text, pattern) %}
    try_cast(regexp_extract({{ text }}, {{ pattern | text }}, 1) as double)
{%- endmacro %}

{% macro is_given(number, positive) %}{{ number }} {{ "> 0" if positive else "is not null" }}{% endmacro %}

{% macro between(number, low, high) %}{{ number }} between {{ low }} and {{ high }}{% endmacro %}

{% macro epoch(number, microseconds) %}try(make_timestamp(round({{ number }} * {{ microseconds }})::bigint)){% endmacro %}

{% macro packed(number, format) %}try_strptime({{ number }}::bigint::varchar, {{ format | text }}){% endmacro %}

{# A serial day holds no exact second, and day 25569 is 1970-01-01. #}
{% macro excel(number) %}try(make_timestamp(round(({{ number }} - 25569) * 86400)::bigint * 1000000)){% endmacro %}

{# A row is read by the first branch whose `when` holds. #}
{% macro first_match(branches) %}
{% if not branches %}
    null::timestamp
{%- elif branches | map(attribute="when") | list == ["true"] %}
    {{ branches[0].value }}
{%- else %}
    (case {% for branch in branches %}when {{ branch.when }} then {{ branch.value }} {% endfor %}end)
{%- endif %}
{% endmacro %}

{% macro is_instant(branches) %}
{% set instants = branches | selectattr("instant") | list %}
{% if 0 < instants | length < branches | length %}
    (case {% for branch in branches %}when {{ branch.when }} then {{ branch.instant }} {% endfor %}else false end)
{%- else %}
    {{ "true" if instants else "false" }}
{%- endif %}
{% endmacro %}

{# Years such as 0001 and 9999 are placeholders, or a misreading. #}
{% macro is_plausible(time) %}{{ time }} between timestamp '1900-01-01' and timestamp '2200-01-01'{% endmacro %}

{% macro value(time, missing) %}
    (case when {{ is_plausible(time) }} {% if missing %}and not {{ missing }} {% endif %}then {{ time }} end)
{%- endmacro %}

{% macro unreadable(time, missing) %}(case when {{ is_plausible(time) }} then false else not {{ missing }} end){% endmacro %}
