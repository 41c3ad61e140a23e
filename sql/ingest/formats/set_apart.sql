-- Grain: none. Frees a view's name for another view over it.
alter view temp.{{ view | name }} rename to {{ renamed | name }}
