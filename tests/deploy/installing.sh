# shellcheck shell=bash disable=SC2154 # variables come from setting.sh and ci-steps.sh
# From outside the checkout: `cargo install` by the GitLab jobs' own scripts and from the crate's archive, and a new crate
# that uses the library.

run_parts ci-steps
mkdir installing && cd installing || exit
echo orders:6:3:2 >topics.txt
# The builds share their dependencies, through one folder and one profile. Optimising would only cost minutes.
quick=("CARGO_TARGET_DIR=$CARGO_TARGET_DIR/installed" CARGO_PROFILE_RELEASE_OPT_LEVEL=0 CARGO_PROFILE_RELEASE_LTO=off
  CARGO_PROFILE_RELEASE_CODEGEN_UNITS=16 CARGO_PROFILE_RELEASE_PANIC=abort CARGO_PROFILE_RELEASE_STRIP=true)
job=$repo/deploy/ci/gitlab-ci.yml
mapfile -t own < <(pairs_of "$job" '."kafka-topics".variables')
git init -q "$work/clone" && git -C "$work/clone" fetch -q --update-shallow "$repo" HEAD
git -C "$work/clone" checkout -q FETCH_HEAD
exits 0 env "${own[@]}" "KAFKA_BOOTSTRAP_SERVERS=$secure_bootstrap" "${secrets[@]}" "${quick[@]}" \
  "GATE_GIT_URL=file://$work/clone" sh -e -c "$(yq -r '."kafka-topics".script[]' "$job")"
said 'ready: 1 topic on 3 brokers'
exits 0 env "KAFKA_BOOTSTRAP_SERVERS=$secure_bootstrap" "${secrets[@]}" "${quick[@]}" "GATE_GIT_URL=file://$work/clone" \
  "THROWAWAY_KAFKA=$kafka_bootstrap" sh -e -c "$(yq -r '."kafka-smoke".script[]' "$job")"
said 'smoke passed: 3 brokers'

exits 0 cargo package --locked --no-verify --allow-dirty --manifest-path "$repo/Cargo.toml" --target-dir "$work/packaged"
tar -xzf "$work"/packaged/package/topic-preflight-*.crate
mapfile -t links < <(grep -oP '\]\(\K(?![a-z]+:)[^)#]+' topic-preflight-*/README.md)
((${#links[@]})) || fail "found no link in the packaged README"
for link in "${links[@]}"; do
  exits 0 ls -d topic-preflight-*/"$link"
done
exits 0 env "${quick[@]}" cargo install --locked --root from-archive --path topic-preflight-*/
exits 0 env "KAFKA_BOOTSTRAP_SERVERS=$kafka_bootstrap" PREFLIGHT_TOPICS=payments:12:3 from-archive/bin/topic-preflight
said 'ready: 1 topic on 3 brokers'

# The new crate has the manual's dependency line, and starts from the gate's lock file.
exits 0 cargo new --vcs none service
cd service || exit
ln -s "$repo" ../topic-preflight
grep '^topic-preflight = .*default-features = false' "$repo/docs/library.md" >>Cargo.toml
echo 'tokio = { version = "1", features = ["macros", "rt"] }' >>Cargo.toml
cp "$repo/Cargo.lock" .
cp "$repo/examples/service.rs" src/main.rs
exits 0 env "${quick[@]}" cargo build --release
exits 0 cargo tree --edges normal --prefix none
! grep -E '^(clap|rskafka|signal-hook) ' "$work/said" || fail "the library brings in the command line's dependencies"
service=(env "KAFKA_BOOTSTRAP_SERVERS=$kafka_bootstrap" PREFLIGHT_GRACE=0 "$CARGO_TARGET_DIR/installed/release/service")
PREFLIGHT_TOPICS=orders:6:3:2 exits 0 "${service[@]}"
said 'ready: 1 topic on 3 brokers'
said 'service: Kafka is ready'
PREFLIGHT_TOPICS=orders:7 exits 1 "${service[@]}"
said 'has 6 partitions'
