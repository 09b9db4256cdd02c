# shellcheck shell=bash disable=SC2154 # variables come from setting.sh
# The image as PID 1: read-only, with no capabilities and 16 MiB.

confined=(--network host --read-only --cap-drop all --memory 16m)
login=(--env "KAFKA_BOOTSTRAP_SERVERS=$secure_bootstrap" --env KAFKA_SECURITY_PROTOCOL=SASL_SSL
  --env KAFKA_SASL_MECHANISM=SCRAM-SHA-512 --env KAFKA_SASL_USERNAME=shop --env "KAFKA_SASL_PASSWORD=$password"
  --env KAFKA_SSL_CA_LOCATION=/ca.crt --volume "$work/tls/ca.crt:/ca.crt:ro")
logs() { podman logs "$1" 2>&1 | grep -F -- "$2"; }

exits 0 podman inspect --format '{{.Config.User}} {{index .Labels "org.opencontainers.image.version"}}' "$image"
said "65532:65532 $("$stage/src/out/topic-preflight" --version | cut -d ' ' -f 2)"

exits 0 podman create --name files "$image"
exits 0 podman cp files:/licenses .
exits 0 cmp licenses/LICENSE "$repo/LICENSE"
exits 0 grep '^rustls [0-9]' licenses/THIRD-PARTY-NOTICES.txt

survives_a_backtrace "$stage/src/out/topic-preflight"

# The address is a host name, and the port speaks TLS.
exits 0 podman run --rm "${confined[@]}" "${login[@]}" --env PREFLIGHT_TOPICS=orders:6:3:2 "$image"
said 'ready: 1 topic on 3 brokers'

exits 0 podman run --detach --name waiting "${confined[@]}" "${login[@]}" --env PREFLIGHT_TOPICS=absent "$image"
eventually logs waiting 'absent: does not exist'
exits 0 podman top waiting pid comm
grep -qE '^1 +topic-preflight' "$work/said" || fail "the gate is not PID 1"
exits 0 podman kill --signal TERM waiting
exits 0 podman wait waiting
said 143

# Copied into an application's image, it hands over to that application.
exits 0 podman run --rm "${confined[@]}" "${login[@]}" --env PREFLIGHT_TOPICS=orders \
  --entrypoint /usr/local/bin/topic-preflight "$app_image" -- /app --version
said catatonit

# With no host in PREFLIGHT_LISTEN, and `probe` as the health check of an image with no shell.
port=$(spare_port 0)
exits 0 podman run --detach --name sidecar "${confined[@]}" "${login[@]}" --env "PREFLIGHT_LISTEN=:$port" \
  --env 'PREFLIGHT_TOPICS=orders; a.b-c optional=true' "$image" watch
eventually podman exec sidecar /topic-preflight probe ready
exits 0 curl --noproxy '*' -fsS "http://127.0.0.1:$port/metrics"
said 'topic_preflight_findings{code="missing",severity="warning"} 1'
promtool check metrics <"$work/said" || fail "promtool refuses /metrics"
if grep -q '^0*1 ' /proc/net/if_inet6 2>/dev/null; then exits 0 curl --noproxy '*' -fsS "http://[::1]:$port/live"; fi
exits 0 podman kill --signal TERM sidecar
exits 0 podman wait sidecar
[[ $(<"$work/said") == 0 ]] || fail "watch exited $(<"$work/said") on SIGTERM"
