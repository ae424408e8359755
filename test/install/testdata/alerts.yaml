# Cases for `promtool test rules`. Each lists all the alerts that fire at a time, so the rest do not.
rule_files: [rules.yaml]
evaluation_interval: 1m
tests:
- name: each fault fires its alert, for its own pool, once it has lasted
  interval: 1m
  input_series:
  - {series: 'leader_election_master_status{name="seatgate"}', values: 1x70}
  - {series: 'seatgate_pool_condition{pool="queue", condition="Exhausted"}', values: 1x70}
  - {series: 'seatgate_pool_waiting_requests{pool="queue"}', values: 3x70}
  - {series: 'seatgate_pool_condition{pool="just-full", condition="Exhausted"}', values: 1x70}
  - {series: 'seatgate_pool_waiting_requests{pool="just-full"}', values: 0x70}
  - {series: 'seatgate_pool_condition{pool="just-full", condition="Overcommitted"}', values: 0x70}
  - {series: 'seatgate_pool_stuck_holds{pool="just-full"}', values: 0x70}
  - {series: 'seatgate_pool_condition{pool="shrunk", condition="Overcommitted"}', values: 1x70}
  - {series: 'seatgate_pool_condition{pool="trial", condition="Expiring"}', values: 1x70}
  - {series: 'seatgate_pool_condition{pool="silent", condition="ReportStale"}', values: 1x70}
  - {series: 'seatgate_pool_condition{pool="silent", condition="Ready"}', values: 0x70}
  - {series: 'seatgate_pool_condition{pool="stopped", condition="Ready"}', values: 0x70}
  - {series: 'seatgate_pool_condition{pool="just-full", condition="Ready"}', values: 1x70}
  - {series: 'seatgate_pool_stuck_holds{pool="stuck"}', values: 2x70}
  promql_expr_test:
  - {expr: 'ALERTS{alertstate="firing"}', eval_time: 4m, exp_samples: []}
  - expr: ALERTS{alertstate="firing"}
    eval_time: 61m
    exp_samples:
    - {value: 1, labels: 'ALERTS{alertname="SeatgatePoolExhausted", alertstate="firing", pool="queue", severity="warning"}'}
    - {value: 1, labels: 'ALERTS{alertname="SeatgatePoolOvercommitted", alertstate="firing", pool="shrunk", severity="warning"}'}
    - {value: 1, labels: 'ALERTS{alertname="SeatgatePoolExpiring", alertstate="firing", pool="trial", severity="info"}'}
    - {value: 1, labels: 'ALERTS{alertname="SeatgateReportStale", alertstate="firing", pool="silent", severity="critical"}'}
    - {value: 1, labels: 'ALERTS{alertname="SeatgatePoolNotReady", alertstate="firing", pool="stopped", severity="critical"}'}
    - {value: 1, labels: 'ALERTS{alertname="SeatgateHoldsStuck", alertstate="firing", pool="stuck", severity="warning"}'}

- name: a change of leader fires nothing and restarts no timer
  interval: 1m
  input_series:
  - {series: 'leader_election_master_status{name="seatgate", pod="a"}', values: 1x7 0x20}
  - {series: 'leader_election_master_status{name="seatgate", pod="b"}', values: 0x7 1x20}
  - {series: 'seatgate_pool_stuck_holds{pool="stuck", pod="a"}', values: 1x7 stale}
  - {series: 'seatgate_pool_stuck_holds{pool="stuck", pod="b"}', values: _x8 1x20}
  promql_expr_test:
  - expr: ALERTS
    eval_time: 11m
    exp_samples:
    - {value: 1, labels: 'ALERTS{alertname="SeatgateHoldsStuck", alertstate="firing", pool="stuck", severity="warning"}'}

- name: a request names a pool that does not exist
  interval: 1m
  input_series:
  - {series: 'leader_election_master_status{name="seatgate"}', values: 1x20}
  - {series: 'seatgate_missing_pool_requests{pod="leader"}', values: 2x20}
  - {series: 'seatgate_missing_pool_requests{pod="standby"}', values: 0x20}
  promql_expr_test:
  - expr: ALERTS
    eval_time: 16m
    exp_samples:
    - {value: 1, labels: 'ALERTS{alertname="SeatgatePoolMissing", alertstate="firing", severity="warning"}'}

- name: no leader, first with a standby and then with no manager at all
  interval: 1m
  input_series:
  - {series: 'leader_election_master_status{name="seatgate"}', values: 0x7 stale}
  - {series: 'leader_election_master_status{name="another-operator"}', values: 1x30}
  promql_expr_test:
  - expr: ALERTS
    eval_time: 6m
    exp_samples: &no-leader
    - {value: 1, labels: 'ALERTS{alertname="SeatgateNoLeader", alertstate="firing", severity="critical"}'}
  - {expr: ALERTS, eval_time: 20m, exp_samples: *no-leader}
