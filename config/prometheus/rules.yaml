apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: seatgate
  namespace: seatgate-system
spec:
  # `max by (pool)` keeps an alert's identity, and so its timer, when the leader changes.
  groups:
  - name: seatgate
    rules:
    - alert: SeatgatePoolExhausted
      expr: |
        max by (pool) (seatgate_pool_condition{condition="Exhausted"}) == 1
        and max by (pool) (seatgate_pool_waiting_requests) > 0
      for: 1h
      labels:
        severity: warning
      annotations:
        summary: Pool {{ $labels.pool }} has been exhausted for an hour, with requests waiting.
        description: See who holds its seats with `kubectl seats status {{ $labels.pool }}`.
    - alert: SeatgatePoolOvercommitted
      expr: max by (pool) (seatgate_pool_condition{condition="Overcommitted"}) == 1
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: Pool {{ $labels.pool }} has more seats held or promised than it may.
        description: Its Overcommitted condition says why. Seatgate evicts nobody.
    - alert: SeatgatePoolExpiring
      expr: max by (pool) (seatgate_pool_condition{condition="Expiring"}) == 1
      for: 15m
      labels:
        severity: info
      annotations:
        summary: Pool {{ $labels.pool }} loses seats within 30 days.
        description: Its Expiring condition says when. Renew the add-on or plan for fewer seats.
    - alert: SeatgateReportStale
      expr: max by (pool) (seatgate_pool_condition{condition="ReportStale"}) == 1
      for: 5m
      labels:
        severity: critical
      annotations:
        summary: Pool {{ $labels.pool }} grants nothing, for want of a report from its licence server.
        description: Check the job that runs `kubectl seats report`.
    - alert: SeatgatePoolNotReady
      expr: |
        max by (pool) (seatgate_pool_condition{condition="Ready"}) == 0
        unless max by (pool) (seatgate_pool_condition{condition="ReportStale"}) == 1
      for: 5m
      labels:
        severity: critical
      annotations:
        summary: Pool {{ $labels.pool }} grants nothing.
        description: The message of its Ready condition says why.
    - alert: SeatgateHoldsStuck
      expr: max by (pool) (seatgate_pool_stuck_holds) > 0
      for: 10m
      labels:
        severity: warning
      annotations:
        summary: Pool {{ $labels.pool }} keeps seats for grants that cannot be written.
        description: Something refuses the operator's writes. Look for events with the reason GrantFailed.
    - alert: SeatgatePoolMissing
      expr: max(seatgate_missing_pool_requests) > 0
      for: 15m
      labels:
        severity: warning
      annotations:
        summary: Claims or pods wait for a pool that does not exist.
        description: Its name may be misspelt. `kubectl seats status` lists it.
    - alert: SeatgateNoLeader
      expr: absent(leader_election_master_status{name="seatgate"} == 1)
      for: 5m
      labels:
        severity: critical
      annotations:
        summary: No Seatgate manager is leading, so no seat is being granted.
        description: Check the seatgate-manager Deployment, and that Prometheus can scrape it.
