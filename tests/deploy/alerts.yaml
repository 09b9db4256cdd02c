# For `promtool test rules`. Each case lists every alert that fires at any time in its 20 minutes.
# tests/gate/watching.rs and reloading.rs show that the binary gives these series. Counters that stay 0 are left out.
rule_files: [rules.json]
evaluation_interval: 1m
tests:
  - name: neither an outage nor drift
    interval: 1m
    input_series:
      - {series: 'topic_preflight_ready{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_cluster_reachable{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_checks_total{namespace="gated",job="shop",result="ready"}', values: 0+2x20}
      - {series: 'topic_preflight_contract_reload_success{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_last_check_timestamp_seconds{namespace="gated",job="shop"}', values: 0+60x20}
    promql_expr_test:
      - expr: &fired count by (alertname, job) (count_over_time(ALERTS{alertstate="firing"}[20m]))
        eval_time: 20m
        exp_samples: []

  - name: an outage
    interval: 1m
    input_series:
      - {series: 'topic_preflight_ready{namespace="gated",job="shop"}', values: 0x20}
      - {series: 'topic_preflight_cluster_reachable{namespace="gated",job="shop"}', values: 0x20}
      - {series: 'topic_preflight_checks_total{namespace="gated",job="shop",result="unreachable"}', values: 0+2x20}
      - {series: 'topic_preflight_findings{namespace="gated",job="shop",code="unreachable",severity="error"}', values: 1x20}
      - {series: 'topic_preflight_contract_reload_success{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_last_check_timestamp_seconds{namespace="gated",job="shop"}', values: 0+60x20}
    promql_expr_test:
      - expr: *fired
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TopicPreflightKafkaAway",job="shop"}', value: 1}

  - name: a partition with no leader
    interval: 1m
    input_series:
      - {series: 'topic_preflight_ready{namespace="gated",job="shop"}', values: 0x20}
      - {series: 'topic_preflight_cluster_reachable{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_checks_total{namespace="gated",job="shop",result="unavailable"}', values: 0+2x20}
      - {series: 'topic_preflight_findings{namespace="gated",job="shop",code="no-leader",severity="error"}', values: 1x20}
      - {series: 'topic_preflight_contract_reload_success{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_last_check_timestamp_seconds{namespace="gated",job="shop"}', values: 0+60x20}
    promql_expr_test:
      - expr: *fired
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TopicPreflightKafkaAway",job="shop"}', value: 1}

  - name: drift
    interval: 1m
    input_series:
      - {series: 'topic_preflight_ready{namespace="gated",job="shop"}', values: 0x20}
      - {series: 'topic_preflight_cluster_reachable{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_checks_total{namespace="gated",job="shop",result="broken"}', values: 0+2x20}
      - {series: 'topic_preflight_findings{namespace="gated",job="shop",code="mismatch",severity="error"}', values: 1x20}
      - {series: 'topic_preflight_contract_reload_success{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_last_check_timestamp_seconds{namespace="gated",job="shop"}', values: 0+60x20}
    promql_expr_test:
      - expr: *fired
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TopicPreflightContractBroken",job="shop"}', value: 1}

  - name: drift and no leader at once
    interval: 1m
    input_series:
      - {series: 'topic_preflight_ready{namespace="gated",job="shop"}', values: 0x20}
      - {series: 'topic_preflight_cluster_reachable{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_checks_total{namespace="gated",job="shop",result="broken"}', values: 0+2x20}
      - {series: 'topic_preflight_findings{namespace="gated",job="shop",code="mismatch",severity="error"}', values: 1x20}
      - {series: 'topic_preflight_findings{namespace="gated",job="shop",code="no-leader",severity="error"}', values: 1x20}
      - {series: 'topic_preflight_contract_reload_success{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_last_check_timestamp_seconds{namespace="gated",job="shop"}', values: 0+60x20}
    promql_expr_test:
      - expr: *fired
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TopicPreflightContractBroken",job="shop"}', value: 1}
          - {labels: '{alertname="TopicPreflightKafkaAway",job="shop"}', value: 1}

  - name: an outage of three minutes
    interval: 1m
    input_series:
      - {series: 'topic_preflight_ready{namespace="gated",job="shop"}', values: 1x4 0x2 1x12}
      - {series: 'topic_preflight_cluster_reachable{namespace="gated",job="shop"}', values: 1x4 0x2 1x12}
      - {series: 'topic_preflight_checks_total{namespace="gated",job="shop",result="ready"}', values: 0+2x4 8x2 10+2x12}
      - {series: 'topic_preflight_checks_total{namespace="gated",job="shop",result="unreachable"}', values: 0x4 2+2x2 6x12}
      - {series: 'topic_preflight_contract_reload_success{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_last_check_timestamp_seconds{namespace="gated",job="shop"}', values: 0+60x20}
    promql_expr_test:
      - expr: *fired
        eval_time: 20m
        exp_samples: []

  - name: an outage with one stale answer in it
    interval: 1m
    input_series:
      - {series: 'topic_preflight_ready{namespace="gated",job="shop"}', values: 0x20}
      - {series: 'topic_preflight_cluster_reachable{namespace="gated",job="shop"}', values: 0x9 1 0x9}
      - {series: 'topic_preflight_checks_total{namespace="gated",job="shop",result="unreachable"}', values: 0+2x9 19+2x10}
      - {series: 'topic_preflight_checks_total{namespace="gated",job="shop",result="broken"}', values: 0x9 1x10}
      - {series: 'topic_preflight_contract_reload_success{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_last_check_timestamp_seconds{namespace="gated",job="shop"}', values: 0+60x20}
    promql_expr_test:
      - expr: *fired
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TopicPreflightKafkaAway",job="shop"}', value: 1}

  - name: a refused login
    interval: 1m
    input_series:
      - {series: 'topic_preflight_ready{namespace="gated",job="shop"}', values: 0x20}
      - {series: 'topic_preflight_cluster_reachable{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_checks_total{namespace="gated",job="shop",result="refused"}', values: 0+2x20}
      - {series: 'topic_preflight_findings{namespace="gated",job="shop",code="login",severity="error"}', values: 1x20}
      - {series: 'topic_preflight_contract_reload_success{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_last_check_timestamp_seconds{namespace="gated",job="shop"}', values: 0+60x20}
    promql_expr_test:
      - expr: *fired
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TopicPreflightAccessRefused",job="shop"}', value: 1}

  - name: a failed reload
    interval: 1m
    input_series:
      - {series: 'topic_preflight_ready{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_cluster_reachable{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_checks_total{namespace="gated",job="shop",result="ready"}', values: 0+2x20}
      - {series: 'topic_preflight_contract_reload_success{namespace="gated",job="shop"}', values: 1x4 0x15}
      - {series: 'topic_preflight_last_check_timestamp_seconds{namespace="gated",job="shop"}', values: 0+60x20}
    promql_expr_test:
      - expr: *fired
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TopicPreflightReloadFailed",job="shop"}', value: 1}

  - name: a sidecar that stopped checking
    interval: 1m
    input_series:
      - {series: 'topic_preflight_ready{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_cluster_reachable{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_checks_total{namespace="gated",job="shop",result="ready"}', values: 1x20}
      - {series: 'topic_preflight_contract_reload_success{namespace="gated",job="shop"}', values: 1x20}
      - {series: 'topic_preflight_last_check_timestamp_seconds{namespace="gated",job="shop"}', values: 0x20}
    promql_expr_test:
      - expr: *fired
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TopicPreflightStale",job="shop"}', value: 1}

  - name: a sidecar that cannot be scraped
    interval: 1m
    input_series:
      - {series: 'up{namespace="gated",job="shop",container="topic-preflight"}', values: 0x20}
    promql_expr_test:
      - expr: *fired
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TopicPreflightStale",job="shop"}', value: 1}
