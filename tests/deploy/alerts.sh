# shellcheck shell=bash disable=SC2154 # variables come from setting.sh
# The shipped alert rules tell an outage from drift, and the PodMonitor finds the shipped sidecar.

monitoring=$repo/deploy/kubernetes/monitoring
yq .spec "$monitoring/alerts.yaml" >rules.json
exits 0 promtool check rules rules.json
cp "$repo/tests/deploy/alerts.yaml" alert-cases.yaml
exits 0 promtool test rules alert-cases.yaml

# shellcheck disable=SC2016 # jq's variables
exits 0 yq --slurp --exit-status '
  (.[] | select(.kind == "PodMonitor") | .spec) as $monitor
  | (.[] | select(.kind == "Deployment") | .spec.template) as $pod
  | ($pod.spec.initContainers[] | select(.name == "topic-preflight")) as $sidecar
  | $pod.metadata.labels + $monitor.selector.matchLabels == $pod.metadata.labels
    and ($pod.metadata.labels | has($monitor.jobLabel))
    and $sidecar.ports[0].name == $monitor.podMetricsEndpoints[0].port
' "$monitoring/pod-monitor.yaml" "$repo/deploy/kubernetes/sidecar.yaml"
