# Scrapes the sidecar of ../sidecar.yaml. Add the labels that your Prometheus selects PodMonitors by.
# A native sidecar's port is on an init container. Pod discovery finds it there, even before the application starts.
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: shop-topic-preflight
spec:
  selector:
    matchLabels: {app: shop}
  # The pod's app label becomes the job, which the alerts name.
  jobLabel: app
  podMetricsEndpoints:
    - port: preflight
      path: /metrics
      interval: 30s
