# Code generated from config/prometheus by `make chart`. DO NOT EDIT.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  labels:
    app.kubernetes.io/name: seatgate
  name: seatgate
  namespace: seatgate-system
spec:
  groups:
  - name: seatgate
    rules:
    - alert: SeatgatePoolExhausted
      annotations:
        description: See who holds its seats with `kubectl seats status {{ $labels.pool
          }}`.
        summary: Pool {{ $labels.pool }} has been exhausted for an hour, with requests
          waiting.
      expr: |
        max by (pool) (seatgate_pool_condition{condition="Exhausted"}) == 1
        and max by (pool) (seatgate_pool_waiting_requests) > 0
      for: 1h
      labels:
        severity: warning
    - alert: SeatgatePoolOvercommitted
      annotations:
        description: Its Overcommitted condition says why. Seatgate evicts nobody.
        summary: Pool {{ $labels.pool }} has more seats held or promised than it may.
      expr: max by (pool) (seatgate_pool_condition{condition="Overcommitted"}) ==
        1
      for: 15m
      labels:
        severity: warning
    - alert: SeatgatePoolExpiring
      annotations:
        description: Its Expiring condition says when. Renew the add-on or plan for
          fewer seats.
        summary: Pool {{ $labels.pool }} loses seats within 30 days.
      expr: max by (pool) (seatgate_pool_condition{condition="Expiring"}) == 1
      for: 15m
      labels:
        severity: info
    - alert: SeatgateReportStale
      annotations:
        description: Check the job that runs `kubectl seats report`.
        summary: Pool {{ $labels.pool }} grants nothing, for want of a report from
          its licence server.
      expr: max by (pool) (seatgate_pool_condition{condition="ReportStale"}) == 1
      for: 5m
      labels:
        severity: critical
    - alert: SeatgatePoolNotReady
      annotations:
        description: The message of its Ready condition says why.
        summary: Pool {{ $labels.pool }} grants nothing.
      expr: |
        max by (pool) (seatgate_pool_condition{condition="Ready"}) == 0
        unless max by (pool) (seatgate_pool_condition{condition="ReportStale"}) == 1
      for: 5m
      labels:
        severity: critical
    - alert: SeatgateHoldsStuck
      annotations:
        description: Something refuses the operator's writes. Look for events with
          the reason GrantFailed.
        summary: Pool {{ $labels.pool }} keeps seats for grants that cannot be written.
      expr: max by (pool) (seatgate_pool_stuck_holds) > 0
      for: 10m
      labels:
        severity: warning
    - alert: SeatgatePoolMissing
      annotations:
        description: Its name may be misspelt. `kubectl seats status` lists it.
        summary: Claims or pods wait for a pool that does not exist.
      expr: max(seatgate_missing_pool_requests) > 0
      for: 15m
      labels:
        severity: warning
    - alert: SeatgateNoLeader
      annotations:
        description: Check the seatgate-manager Deployment, and that Prometheus can
          scrape it.
        summary: No Seatgate manager is leading, so no seat is being granted.
      expr: absent(leader_election_master_status{name="seatgate"} == 1)
      for: 5m
      labels:
        severity: critical
