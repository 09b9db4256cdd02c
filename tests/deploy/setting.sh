# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with scripts/test-deploy and the other parts
# What every part needs: a container store of its own, the image, a stand-in application and a real cluster.

work=$(mktemp -d)
chmod 755 "$work"
helpers=()
image=localhost/topic-preflight:test
app_image=localhost/stand-in:test
password=deploy-secret

clean_up() {
  podman pod rm --all --force --time 0 >/dev/null 2>&1 || true
  podman rm --all --force --time 0 >/dev/null 2>&1 || true
  ((${#helpers[@]} == 0)) || kill -KILL "${helpers[@]}" 2>/dev/null || true
  if declare -F kafka_stop >/dev/null; then kafka_stop; fi
  cd / && rm -rf "$work"
}
trap clean_up EXIT

fail() { echo "FAILED: $*" >&2 && exit 1; }
# CODE COMMAND...: its output is left in $work/said.
exits() {
  local status=0
  "${@:2}" >"$work/said" 2>&1 || status=$?
  ((status == $1)) || fail "exit $status, not $1, from ${*:2}: $(cat "$work/said")"
}
said() { grep -qF -- "$1" "$work/said" || fail "no '$1' in: $(cat "$work/said")"; }
eventually() {
  local limit=$((SECONDS + 90))
  until "$@" >"$work/said" 2>&1; do
    ((SECONDS < limit)) || fail "gave up on $*: $(cat "$work/said")"
    sleep 0.2
  done
}
in_background() {
  "$@" >>"$work/helpers.log" 2>&1 &
  helpers+=($!)
  disown
}

export CONTAINERS_CONF=$work/containers.conf CONTAINERS_STORAGE_CONF=$work/storage.conf
printf '%s\n' '[containers]' 'default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]' 'log_driver = "k8s-file"' \
  '[engine]' 'runtime = "runc"' 'cgroup_manager = "cgroupfs"' 'events_logger = "file"' "tmp_dir = \"$work/tmp\"" \
  >"$CONTAINERS_CONF"
printf '%s\n' '[storage]' 'driver = "vfs"' "graphroot = \"$work/graph\"" "runroot = \"$work/run\"" >"$CONTAINERS_STORAGE_CONF"

# The builder's own command, on the files that .dockerignore lets in. Its result stands in for that stage.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$repo/target}
stage=$CARGO_TARGET_DIR/stage
rm -rf "$stage" && mkdir -p "$stage/src"
sed -n 's/^!//p' .dockerignore | xargs cp -a --parents -t "$stage/src"
(cd "$stage/src" && CARGO_TERM_QUIET=true TARGETARCH=$(dpkg --print-architecture) sh -c "$(sed -n 's/^RUN //p' "$repo/Dockerfile")")
exits 0 buildah bud --pull-never --isolation chroot --build-context "build=$stage" -t "$image" .

# The application only stays up. Its image takes the gate with COPY --from, as the manual shows.
mkdir "$work/app" && cp "$(command -v catatonit)" "$work/app/"
printf '%s\n' 'FROM scratch' 'COPY catatonit /app' "COPY --from=$image /topic-preflight /usr/local/bin/" \
  'USER 65532' 'ENTRYPOINT ["/app", "-P"]' >"$work/app/Dockerfile"
exits 0 buildah bud --pull-never --isolation chroot -t "$app_image" "$work/app"

mkdir -m 755 "$work/tls"
(cd "$work/tls" && exits 0 "$repo/tests/gate/support/make-certificates" "$password")
# shellcheck source=scripts/with-kafka
source scripts/with-kafka --listener SECURE:SASL_SSL:localhost --set sasl.enabled.mechanisms=SCRAM-SHA-512,OAUTHBEARER \
  --set 'listener.name.secure.oauthbearer.sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";' \
  --set ssl.keystore.type=PEM --set "ssl.keystore.location=$work/tls/broker.pem" \
  --set 'listener.name.secure.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;'
trap clean_up EXIT
secure_bootstrap=localhost:$((kafka_base + 21))
# The launcher's block of ports has these to spare, numbered 0 to 8.
spare_port() { echo $((kafka_base + 30 + $1)); }

# GATE...: a library's error takes a backtrace under RUST_BACKTRACE=1, which static.ld must leave possible.
survives_a_backtrace() {
  exits 3 env -i RUST_BACKTRACE=1 "KAFKA_BOOTSTRAP_SERVERS=$secure_bootstrap" KAFKA_SECURITY_PROTOCOL=SASL_SSL \
    "KAFKA_SSL_CA_LOCATION=$work/tls/ca.crt" KAFKA_SASL_MECHANISM=AWS_MSK_IAM AWS_REGION=eu-west-1 \
    AWS_EC2_METADATA_DISABLED=true "AWS_CONTAINER_CREDENTIALS_FULL_URI=http://127.0.0.1:$(spare_port 5)/" \
    PREFLIGHT_TOPICS=orders PREFLIGHT_TIMEOUT=once "$@"
  said 'Connection refused'
}

kafka_tool() { exits 0 "$repo/scripts/kafka-tool" "$1" --bootstrap-server "$kafka_bootstrap" "${@:2}"; }
kafka_tool configs --alter --entity-type users --entity-name shop --add-config "SCRAM-SHA-512=[password=$password]"
kafka_tool topics --create --topic orders --partitions 6 --replication-factor 3 --config min.insync.replicas=2
kafka_tool topics --create --topic payments --partitions 12 --replication-factor 3 --config min.insync.replicas=2
