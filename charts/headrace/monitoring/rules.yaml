# Prometheus loads this file as it is if it scrapes the operator as the job "headrace". The chart puts its
# release's job in that name's place. Each alert has an entry in docs/runbook.md.
groups:
- name: headrace-operator
  rules:
  - alert: HeadraceDown
    expr: max by (job) (up{job="headrace"}) == 0 or absent(up{job="headrace"})
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No replica of the operator answers, so no run starts.
  - alert: HeadraceReplicaDown
    expr: count by (job) (up{job="headrace"} == 0) and on (job) up{job="headrace"} == 1
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "Replicas of the operator that do not answer: {{ $value }}."
  - alert: HeadraceNoLeader
    expr: sum by (job) (headrace_leader{job="headrace"}) == 0
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: No replica leads, so no run starts.
  - alert: HeadraceSeveralLeaders
    expr: sum by (job) (headrace_leader{job="headrace"}) > 1
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: "{{ $value }} replicas act as the leader."
  - alert: HeadraceStoreErrors
    expr: sum by (job) (rate(headrace_store_errors_total{job="headrace"}[5m])) > 0
    for: 10m
    labels: {severity: critical}
    annotations:
      summary: The store keeps failing. Pipelines, workers and large runs pause.
  # 403, 404, 409 and 422 are answers about one object, which its status reports.
  - alert: HeadraceApiErrors
    expr: |
      sum by (job) (rate(headrace_api_requests_total{job="headrace", code=~"0|401|429|5.."}[5m]))
        / sum by (job) (rate(headrace_api_requests_total{job="headrace"}[5m])) > 0.05
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value | humanizePercentage }} of the calls to the API server fail."
  - alert: HeadraceApiSlow
    expr: |
      histogram_quantile(0.9, sum by (job, le) (rate(headrace_api_request_seconds_bucket{job="headrace"}[5m]))) > 1
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: A tenth of the calls to the API server take over {{ $value | humanizeDuration }}.
  # A failed reconcile is tried again about twice a minute, so one object that always fails is enough.
  - alert: HeadraceReconcileErrors
    expr: sum by (job, queue) (increase(headrace_reconcile_errors_total{job="headrace"}[5m])) > 5
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: Reconciles in the queue {{ $labels.queue }} keep failing.
  - alert: HeadraceQueueBacklog
    expr: max by (job, queue) (headrace_queue_depth{job="headrace"}) > 100
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value }} objects wait in the queue {{ $labels.queue }}."

- name: headrace-runs
  rules:
  - alert: HeadraceStalled
    expr: max by (job, kind) (headrace_stalled{job="headrace"}) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: "Objects of the kind {{ $labels.kind }} that are stalled: {{ $value }}."
  - alert: HeadraceScheduleLag
    expr: |
      histogram_quantile(0.5, sum by (job, le) (rate(headrace_schedule_lag_seconds_bucket{job="headrace"}[30m]))) > 60
    for: 45m
    labels: {severity: warning}
    annotations:
      summary: Half of the scheduled runs are created over {{ $value | humanizeDuration }} after their slot.
  - alert: HeadraceSlowStarts
    expr: |
      histogram_quantile(0.5, sum by (job, le) (rate(headrace_start_latency_seconds_bucket{job="headrace"}[30m]))) > 120
    for: 45m
    labels: {severity: warning}
    annotations:
      summary: Half of the runs take over {{ $value | humanizeDuration }} to start.
  - alert: HeadraceRunsFailing
    expr: |
      sum by (job) (increase(headrace_invocations_finished_total{job="headrace", state="FAILED"}[1h]))
        / sum by (job) (increase(headrace_invocations_finished_total{job="headrace"}[1h])) > 0.25
      and sum by (job) (increase(headrace_invocations_finished_total{job="headrace", state="FAILED"}[1h])) >= 5
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value | humanizePercentage }} of the last hour's runs failed."
  - alert: HeadraceAttemptsLost
    expr: |
      sum by (job, outcome) (
        increase(headrace_attempts_finished_total{job="headrace", outcome=~"NotStarted|Disrupted|OutOfMemory"}[1h])
      ) >= 10
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: Ten or more attempts ended as {{ $labels.outcome }} in the last hour.
  - alert: HeadracePipelineBacklog
    expr: |
      max by (job) (headrace_pipeline_backlog{job="headrace"}) > 100
      and max by (job) (headrace_pipeline_backlog{job="headrace"})
        >= max by (job) (headrace_pipeline_backlog{job="headrace"} offset 30m)
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: "{{ $value }} files wait for a run, and the backlog is not shrinking."
  - alert: HeadraceConcurrencyPoolFull
    expr: max by (job, pool) (headrace_concurrency_pool_slots{job="headrace", use="waiting"}) > 0
    for: 1h
    labels: {severity: info}
    annotations:
      summary: Actions have been waiting for the concurrency pool {{ $labels.pool }} for an hour.
  - alert: HeadraceTableStale
    expr: max by (job) (headrace_watched_tables{job="headrace", state="stale"}) > 0
    labels: {severity: warning}
    annotations:
      summary: "The newest data in {{ $value }} tables is older than their freshness allows."
  - alert: HeadracePartitionsFailed
    expr: max by (job) (headrace_partitions{job="headrace", state="failed"}) > 0
    for: 1h
    labels: {severity: warning}
    annotations:
      summary: "{{ $value }} partitions have failed, and no run has mended them for an hour."
  # These three count rare events. A new leader may count one before its first scrape, which increase() would
  # miss, so a series that is new and above zero counts too.
  - alert: HeadraceRunOverdue
    expr: |
      sum by (job) (
        increase(headrace_alerts_total{job="headrace", kind="Overdue"}[15m]) > 0
        or (headrace_alerts_total{job="headrace", kind="Overdue"} > 0
          unless last_over_time(headrace_alerts_total{job="headrace", kind="Overdue"}[1h] offset 15m))
      )
    labels: {severity: warning}
    annotations:
      summary: A task's run has not succeeded by its deadline.
  - alert: HeadraceRunLate
    expr: |
      sum by (job) (
        increase(headrace_alerts_total{job="headrace", kind="Late"}[15m]) > 0
        or (headrace_alerts_total{job="headrace", kind="Late"} > 0
          unless last_over_time(headrace_alerts_total{job="headrace", kind="Late"}[1h] offset 15m))
      )
    labels: {severity: warning}
    annotations:
      summary: A task's run is late.
  - alert: HeadraceSlotsSkipped
    expr: |
      sum by (job) (
        increase(headrace_skipped_slots_total{job="headrace"}[15m]) > 0
        or (headrace_skipped_slots_total{job="headrace"} > 0
          unless last_over_time(headrace_skipped_slots_total{job="headrace"}[1h] offset 15m))
      )
    labels: {severity: info}
    annotations:
      summary: A slot of a schedule got no run.
