# shellcheck shell=bash disable=SC2154 # variables come from setting.sh
# In the staging overlay, the gate requires the same topics as the overlay's KafkaTopics state.

kubectl kustomize "$repo/deploy/kubernetes/strimzi-staging" >overlay.yaml
yq -y 'select(.kind == "KafkaTopic")' overlay.yaml >resources.yaml
yq -r 'select(.kind == "ConfigMap") | .data["topics.yaml"]' overlay.yaml >mounted.yaml
mapfile -t variables < <(yq -r 'select(.kind == "Deployment") | .spec.template.spec.initContainers[0].env[]
  | select(.name == "PREFLIGHT_TOPIC_PREFIX" or .name == "PREFLIGHT_OVERRIDES") | "\(.name)=\(.value)"' overlay.yaml)

PREFLIGHT_TOPICS_FILE=resources.yaml "$stage/src/out/topic-preflight" validate >stated.txt 2>/dev/null
env "${variables[@]}" PREFLIGHT_TOPICS_FILE=mounted.yaml "$stage/src/out/topic-preflight" validate >checked.txt 2>/dev/null
exits 0 diff stated.txt checked.txt
exits 0 grep -Fx 'staging.orders partitions=6 replicas=2 min.insync.replicas=1' checked.txt
