# shellcheck shell=bash disable=SC2154 # variables come from setting.sh
# The GitHub steps' own scripts against the real cluster.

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
