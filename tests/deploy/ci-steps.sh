# shellcheck shell=bash disable=SC2154 # variables come from setting.sh
# The CI steps' own scripts against the real cluster, and `cargo install` from outside the checkout.

mkdir -m 755 project bin
cd project || exit
echo orders:6:3:2 >topics.txt
settings=("KAFKA_BOOTSTRAP_SERVERS=$secure_bootstrap" KAFKA_SASL_USERNAME=shop "KAFKA_SASL_PASSWORD=$password"
  "KAFKA_SSL_CA_PEM=$(<"$work/tls/ca.crt")")
# FILE PATH: a step's own variables. Those that the platform fills in are in `settings`.
variables_of() { yq -r "$2 | to_entries[] | \"\(.key)=\(.value)\"" "$1" | grep -vF '{{'; }

workflow=$repo/deploy/ci/github-actions.yml step='.jobs.topics.steps[1]'
exits 0 actionlint "$workflow"
ln -s "$(command -v podman)" "$work/bin/docker"
mapfile -t own < <(variables_of "$workflow" "$step.env")
github_step() {
  env "${own[@]}" "${settings[@]}" "GATE_IMAGE=$image" "PATH=$work/bin:$PATH" bash -e -c "$(yq -r "$step.run" "$workflow")"
}
exits 0 github_step
echo 'orders:7' >topics.txt
exits 1 github_step
said '::error file=topics.txt,line=1,title=topic-preflight mismatch::orders: has 6 partitions'

# The test's cluster stands in for the job's throwaway one.
exits 0 env "KAFKA_BOOTSTRAP_SERVERS=$kafka_bootstrap" "GATE_IMAGE=$image" "PATH=$work/bin:$PATH" \
  bash -e -c "$(yq -r '.jobs.smoke.steps[0].run' "$workflow")"
said 'smoke passed: 3 brokers'

# Optimising twice more would only cost minutes.
echo orders:6:3:2 >topics.txt
quick=("CARGO_TARGET_DIR=$CARGO_TARGET_DIR/installed" CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off
  CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16)
job=$repo/deploy/ci/gitlab-ci.yml
mapfile -t own < <(variables_of "$job" '."kafka-topics".variables')
git init -q "$work/clone" && git -C "$work/clone" fetch -q --update-shallow "$repo" HEAD
git -C "$work/clone" checkout -q FETCH_HEAD
exits 0 env "${own[@]}" "${settings[@]}" "${quick[@]}" "GATE_GIT_URL=file://$work/clone" \
  sh -e -c "$(yq -r '."kafka-topics".script[]' "$job")"
said 'ready: 1 topic on 3 brokers'
exits 0 env "${settings[@]}" "${quick[@]}" "GATE_GIT_URL=file://$work/clone" "THROWAWAY_KAFKA=$kafka_bootstrap" \
  sh -e -c "$(yq -r '."kafka-smoke".script[]' "$job")"
said 'smoke passed: 3 brokers'

exits 0 cargo package --locked --no-verify --allow-dirty --manifest-path "$repo/Cargo.toml" --target-dir "$work/packaged"
tar -xzf "$work"/packaged/package/topic-preflight-*.crate
exits 0 env "${quick[@]}" cargo install --locked --root from-archive --path topic-preflight-*/
exits 0 env "KAFKA_BOOTSTRAP_SERVERS=$kafka_bootstrap" PREFLIGHT_TOPICS=payments:12:3 from-archive/bin/topic-preflight
said 'ready: 1 topic on 3 brokers'
