version: 2
seeds:
  - name: plants
    columns:
      - name: plant_id
        data_tests: [unique, not_null]
  - name: readings
    columns:
      - name: plant_id
        data_tests:
          - relationships:
              arguments: {to: ref('plants'), field: plant_id}
      - name: watt_hours
        data_tests:
          - not_null:
              config: {severity: warn}
