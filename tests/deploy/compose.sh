# shellcheck shell=bash disable=SC2154 # variables come from setting.sh
# Compose starts the application after a passing gate, and not after a failing one.

shipped=$repo/deploy/compose/compose.yaml
in_background podman system service --time 0 "unix://$work/podman.sock"
eventually test -S "$work/podman.sock"

# PROJECT DEFAULTS: the local broker stands in for the broker's image, which cannot be pulled here.
compose_up() {
  cat >override.yaml <<YAML
services:
  kafka: {image: $app_image, network_mode: host}
  app: {image: $app_image, network_mode: host, command: !reset null}
  topics:
    image: $image
    build: !reset null
    pull_policy: never
    network_mode: host
    environment:
      KAFKA_BOOTSTRAP_SERVERS: "$kafka_bootstrap"
      PREFLIGHT_DEFAULTS: "$2"
      PREFLIGHT_GRACE: 0
YAML
  DOCKER_HOST=unix://$work/podman.sock docker-compose -p "$1" -f "$shipped" -f override.yaml up --wait
}
exits 0 compose_up passing ''
exits 0 podman ps --format '{{.Names}}'
said passing-app-1
exits 1 compose_up failing vendor.unknown=1
said 'exit 1'
! podman ps --format '{{.Names}}' | grep failing-app || fail "the application started behind a failing gate"

# The broker's settings, through the class that the image turns them into properties with, in a network of its own.
environment_of() { yq -j ".services.$1.environment | to_entries[] | \"\(.key)=\(.value)\u0000\"" "$shipped" >"$1.env"; }
environment_of kafka
environment_of topics
mkdir -p broker/{default,mounted,final}
touch broker/default/{server.properties,log4j2.yaml,tools-log4j2.yaml}
echo '127.0.0.1 localhost kafka' >hosts
exits 0 unshare --net --mount --uts --pid --fork --kill-child "$repo/tests/deploy/compose-broker" \
  "$("$repo/scripts/kafka-jars" 4.4.0)" "$stage/src/out/topic-preflight"
said '2 changes made'
said 'read back: hello'
