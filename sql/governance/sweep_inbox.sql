-- Grain: that of one table of the inbox, which loses whatever names someone who has gone. For SQLite.
-- The three functions are defined in governance/cases.py.
{% if "case_id" in columns %}
delete from {{ table | name }} where is_gone(cast(case_id as text));
{% endif %}
{% if "author" in columns %}
delete from {{ table | name }} where has_tombstone(author);
{% endif %}
{% if "reviewer" in columns %}
update {{ table | name }} set reviewer = null where is_erased(reviewer);
{% endif %}
