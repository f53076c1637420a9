{% macro kilo(column) %}({{ column }} / 1000.0){% endmacro %}
