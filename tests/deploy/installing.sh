# shellcheck shell=bash disable=SC2154 # variables come from setting.sh and ci-steps.sh, which runs first
# `cargo install` from outside the checkout: by the GitLab jobs' own scripts, and from the crate's archive.

cd project || exit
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
