turbines:
  target: local
  outputs:
    local:
      type: duckdb
      path: "{{ env_var('TURBINES_DATABASE', 'turbines.duckdb') }}"
      schema: hydro
