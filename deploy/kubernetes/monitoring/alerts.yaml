# One alert for each application, however many pods it has. Add the labels that your Prometheus selects rules by.
# The times suit a PREFLIGHT_WATCH_INTERVAL of a minute or less. Keep each `for` longer than the range in its
# expression, so that one stray check cannot fire an alert.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: topic-preflight
spec:
  groups:
    - name: topic-preflight
      rules:
        # A check with both drift and a lost broker counts as broken, so the findings are consulted too.
        - alert: TopicPreflightKafkaAway
          expr: |
            count by (namespace, job) (
              increase(topic_preflight_checks_total{result=~"unreachable|unavailable"}[3m]) > 0
                and ignoring (result) topic_preflight_ready == 0
              or
              topic_preflight_findings{
                severity="error", code=~"too-few-brokers|no-leader|leader-unreachable|coordinator-unavailable"
              } > 0
            )
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: Kafka, or a part of it that {{ $labels.job }} needs, is down or out of reach.
        - alert: TopicPreflightContractBroken
          expr: |
            count by (namespace, job) (
              increase(topic_preflight_checks_total{result="broken"}[3m]) > 0
                and ignoring (result) topic_preflight_ready == 0
            )
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: Kafka answers, but differs from the contract of {{ $labels.job }}. The sidecar's /report says how.
        - alert: TopicPreflightAccessRefused
          expr: |
            count by (namespace, job) (
              increase(topic_preflight_checks_total{result=~"refused|settings"}[3m]) > 0
                and ignoring (result) topic_preflight_ready == 0
            )
          for: 5m
          labels: {severity: critical}
          annotations:
            summary: A certificate, login or permission of {{ $labels.job }} is refused, or its files cannot be used.
        - alert: TopicPreflightReloadFailed
          expr: count by (namespace, job) (topic_preflight_contract_reload_success == 0)
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: The new contract of {{ $labels.job }} is not valid. Running pods keep the old one; new pods cannot start.
        - alert: TopicPreflightStale
          expr: |
            count by (namespace, job) (
              time() - topic_preflight_last_check_timestamp_seconds > 300
              or
              up{container="topic-preflight"} == 0
            )
          for: 5m
          labels: {severity: warning}
          annotations:
            summary: A sidecar of {{ $labels.job }} has stopped checking or cannot be scraped, so its other alerts are blind.
