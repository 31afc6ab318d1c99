# Prometheus alert rules. List this file under rule_files, and scrape Lockstep as the job "lockstep".
groups:
  - name: lockstep
    rules:
      - alert: LockstepDown
        expr: up{job="lockstep"} == 0 or absent(up{job="lockstep"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Lockstep does not answer. With change capture, its source keeps log until it is back.

      - alert: LockstepTableUnhealthy
        expr: lockstep_healthy == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The last sync of {{ $labels.table }} failed, or its last success is older than max_lag.

      - alert: LockstepCheckFailed
        expr: lockstep_check_ok == 0
        labels: {severity: critical}
        annotations:
          summary: The last check of {{ $labels.table }} ended in FAIL or ERROR.

      - alert: LockstepRowsRejected
        expr: increase(lockstep_rows_total{action="rejected"}[1h]) > 0
        labels: {severity: warning}
        annotations:
          summary: Rows of {{ $labels.table }} went to the quarantine.

      # 5 GiB is half of the default max_log. Tables that share a slot report the same bytes.
      - alert: LockstepLogRetained
        expr: max without (table) (lockstep_log_retained_bytes) > 5 * 1024 ^ 3
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The source keeps {{ $value | humanize1024 }}B of log for Lockstep.
