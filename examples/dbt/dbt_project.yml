name: turbines
version: "1.0"
profile: turbines
flags:
  send_anonymous_usage_stats: false
seeds:
  turbines:
    plants:
      +column_types: {postcode: varchar}
