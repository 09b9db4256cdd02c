# shellcheck shell=bash disable=SC2154 # variables come from setting.sh
# The GitHub action's own script against the real cluster, with a binary's path, and the workflow that uses it.

mkdir -m 755 project runner
cd project || exit
echo orders:6:3:2 >topics.txt
workflow=$repo/deploy/ci/github-actions.yml
action_path=$repo
# What the platform would fill in.
secrets=(KAFKA_SASL_USERNAME=shop "KAFKA_SASL_PASSWORD=$password" "KAFKA_SSL_CA_PEM=$(<"$work/tls/ca.crt")")
# FILE PATH: the entries of that map as NAME=VALUE, less those that the platform fills in.
pairs_of() { yq -r "$2 | to_entries[] | \"\(.key)=\(.value)\"" "$1" | grep -vF '{{'; }

yq . "$repo/action.yml" >"$work/action.json"
jq -r '.runs.steps[0].run' "$work/action.json" >"$work/action-script"
# [VARIABLE=VALUE]... [input=value]...: runs the action's step as a runner does, with these in `env` and `with`.
action() {
  local pair variables=() inputs=() step_variables
  for pair in "$@"; do
    if [[ $pair == [[:upper:]]* ]]; then variables+=("$pair"); else inputs+=("$pair"); fi
  done
  mapfile -d '' step_variables < <(jq -j '
    ($ARGS.positional | map(split("=") | {key: .[0], value: (.[1:] | join("="))}) | from_entries) as $given
    | ((.inputs | map_values(.default // "")) + $given) as $inputs
    | .runs.steps[0].env | to_entries[]
    | "\(.key)=\($inputs[.value | capture("^[$]{{ inputs[.](?<name>[a-z-]+) }}$").name])\u0000"
  ' "$work/action.json" --args "${inputs[@]}")
  : >"$work/runner/output"
  : >"$work/runner/summary"
  env "${variables[@]}" "${step_variables[@]}" "GITHUB_ACTION_PATH=$action_path" "RUNNER_TEMP=$work/runner" \
    "GITHUB_OUTPUT=$work/runner/output" "GITHUB_STEP_SUMMARY=$work/runner/summary" \
    "$BASH" --noprofile --norc -eo pipefail "$work/action-script"
}
# CODE ARGUMENT...: the step exits with that code, which is also its only output.
action_exits() {
  exits "$1" action "${@:2}"
  [[ $(<"$work/runner/output") == "exit-code=$1" ]] || fail "the step's output is: $(<"$work/runner/output")"
}

exits 0 shellcheck --shell bash "$work/action-script"
# shellcheck disable=SC2016 # GitHub's syntax
exits 1 grep -F '${{' "$work/action-script"

# actionlint knows an action's inputs only when the action is in the repository.
exits 0 actionlint "$workflow"
git init -q .
mkdir -p .github/workflows gate
cp "$repo/action.yml" gate/
sed 's|uses: <owner>/.*|uses: ./gate|' "$workflow" >.github/workflows/kafka.yml
exits 0 actionlint
sed -i 's/topics-file:/topic-file:/' .github/workflows/kafka.yml
exits 1 actionlint
said 'input "topic-file" is not defined in action'

cp "$stage/src/out/topic-preflight" 'the gate'
binary='binary=the gate'
mapfile -t check_step < <(pairs_of "$workflow" '.jobs.topics.steps[1] | .env + .with')
check_step+=("${secrets[@]}" "bootstrap-servers=$secure_bootstrap" PREFLIGHT_GRACE=0)
action_exits 0 "$binary" "${check_step[@]}"
said 'ready: 1 topic on 3 brokers'
echo orders:7 >topics.txt
action_exits 1 "$binary" "${check_step[@]}" 'junit-file=reports/a b.xml'
said '::error file=topics.txt,line=1,title=topic-preflight mismatch::orders: has 6 partitions'
exits 0 grep 'orders.*has 6 partitions' "$work/runner/summary"
exits 0 grep '<failure' 'reports/a b.xml'

# The test's cluster stands in for the job's throwaway one.
mapfile -t smoke_step < <(pairs_of "$workflow" '.jobs.smoke.steps[0].with')
plain=("$binary" "KAFKA_BOOTSTRAP_SERVERS=$kafka_bootstrap")
action_exits 0 "$binary" "${smoke_step[@]}" "bootstrap-servers=$kafka_bootstrap"
said 'smoke passed: 3 brokers'
action_exits 2 "${plain[@]}" command=smoke
said 'PREFLIGHT_MODE'

# An absent input leaves its variable as it is, even an empty one. A given input wins.
action_exits 0 "${plain[@]}" PREFLIGHT_TOPICS=orders,payments
said 'ready: 2 topics'
action_exits 0 "${plain[@]}" PREFLIGHT_MIN_BROKERS=3
action_exits 2 "${plain[@]}" PREFLIGHT_MIN_BROKERS=3 PREFLIGHT_TOPICS=
said 'PREFLIGHT_TOPICS: is set, but the contract names no topic'
action_exits 0 "${plain[@]}" PREFLIGHT_TOPICS=absent PREFLIGHT_TIMEOUT=bad timeout=once $'topics=orders\npayments partitions>=12'
said 'ready: 2 topics'
action_exits 0 "${plain[@]}" PREFLIGHT_OUTPUT=json PREFLIGHT_LOG=off topics=orders
jq -e .findings "$work/said" >/dev/null || fail "the report is not JSON: $(<"$work/said")"
action_exits 0 "$binary" command=validate topics-file=topics.txt
said 'valid: 1 topic; nothing was contacted'

# Whatever an input holds, it is neither run, nor split into flags, nor printed as a command to the runner.
# shellcheck disable=SC2016 # it must stay text
hostile=$'"\'; touch ran; $(touch ran) `touch ran` --version\n::warning::forged\nexit-code=0'
for input in command bootstrap-servers topics topics-file mode timeout binary; do
  action_exits 2 "$binary" command=validate topics=orders "$input=$hostile"
  ! grep -E '^\s*::warning' "$work/said" || fail "the input $input became a command to the runner"
  [[ ! -e ran ]] || fail "the input $input was run"
done
action_exits 2 "${plain[@]}" command=--version
said 'the input command is not one of'
