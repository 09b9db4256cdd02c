# shellcheck shell=bash disable=SC2154,SC2016 # variables come from setting.sh; each quoted $ is jq's, or is test data
# Real Helm renders the example chart in both forms, a real kube-apiserver accepts the result, and podman runs it.

run_parts pods api-server
mkdir helm && cd helm || exit
PATH=$PATH:$("$repo/scripts/require-conda" kubernetes-helm)
export HELM_CACHE_HOME=$PWD/cache HELM_CONFIG_HOME=$PWD/config HELM_DATA_HOME=$PWD/data
cp -r "$repo/deploy/helm/." .
exits 0 helm dependency update example

with_image=(--set "topicPreflight.image=$image")
as_sidecar=(--values example/sidecar.yaml)
# RELEASE [OPTION]...
render() { helm template "$1" example "${with_image[@]}" "${@:2}"; }
gate_of() { yq --sort-keys 'select(.kind == "Deployment") | .spec.template.spec.initContainers[0]' "$@"; }
# FILE FILTER: the jq filter is true of the gate's container, and of $env, which holds its variables.
gate_has() {
  gate_of "$1" >gate.json
  jq -e "(.env | map({(.name): (.value // .valueFrom)}) | add) as \$env | $2" gate.json >/dev/null ||
    fail "not $2 in: $(<gate.json)"
}

exits 0 helm lint --strict topic-preflight
exits 0 helm lint --strict example "${with_image[@]}"
exits 0 helm lint --strict example "${with_image[@]}" "${as_sidecar[@]}"

# The example's pod has no securityContext, so the library's own meets the profile. But for that, and for two defaults
# that it spells out, the library gives the containers of deploy/kubernetes.
render shop >init-container.yaml
render shop "${as_sidecar[@]}" >sidecar.yaml
comparable='del(.image, .securityContext.runAsNonRoot, .securityContext.seccompProfile)
  | .env -= [{name: "PREFLIGHT_LISTEN", value: ":9466"}, {name: "PREFLIGHT_TIMEOUT", value: "60s"}]'
for form in init-container sidecar; do
  is_accepted "$form.yaml"
  gate_of "$form.yaml" | jq "$comparable" >rendered.json
  gate_of "$repo/deploy/kubernetes/$form.yaml" | jq "$comparable" >shipped.json
  exits 0 diff shipped.json rendered.json
done

# Every value at once, with text that YAML, Helm or the kubelet could take for their own.
cat >every-value.yaml <<'YAML'
topicsFile: &contract "  # \"a\": 'b' {{ c }} $(HOME) $$ é\n---\norders:6:3\tretention.ms>=1d\r\n\n/pay\\w+\\.?$(x)?/ \n\n"
topicPreflight:
  topics: *contract
  imagePullPolicy: Never
  timeoutSeconds: 300
  port: 9000
  env:
    PREFLIGHT_SAMPLE: 1000000
    PREFLIGHT_GRACE: 0
    PREFLIGHT_ENFORCE: false
    PREFLIGHT_TOPIC_PREFIX: ""
    KAFKA_SASL_PASSWORD: {valueFrom: {secretKeyRef: {name: shop, key: password}}}
  envFrom: [{secretRef: {name: kafka}}]
  volumeMounts: [{name: topics, mountPath: /more}]
  resources: {limits: {memory: 64Mi}}
  securityContext:
    {runAsUser: 1000, runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: RuntimeDefault}}
YAML
render shop "${as_sidecar[@]}" --values every-value.yaml >every.yaml
is_accepted every.yaml
contract=$(yq .topicsFile every-value.yaml)
[[ $(yq 'select(.kind == "ConfigMap") | .data["topics.txt"]' every.yaml) == "$contract" ]] || fail "the ConfigMap's text changed"
# The kubelet turns each $$ back into $.
gate_has every.yaml "\$env.PREFLIGHT_TOPICS == ${contract//\$/\$\$}"
gate_has every.yaml '[$env["PREFLIGHT_" + ("SAMPLE", "GRACE", "ENFORCE", "TOPIC_PREFIX")]] == ["1000000", "0", "false", ""]
  and $env.KAFKA_SASL_PASSWORD.secretKeyRef.key == "password" and .envFrom[0].secretRef.name == "kafka"
  and $env.PREFLIGHT_TIMEOUT == "300s" and .startupProbe.failureThreshold == 315
  and $env.PREFLIGHT_LISTEN == ":9000" and .ports[0].containerPort == 9000
  and [.volumeMounts[].mountPath] == ["/etc/topic-preflight", "/more"] and .resources == {limits: {memory: "64Mi"}}
  and .securityContext.runAsUser == 1000 and .imagePullPolicy == "Never"'

# The cluster and the contract may come from elsewhere.
elsewhere=(--set 'topicPreflight.bootstrapServers=null,topicPreflight.topics=null')
exits 0 render shop "${elsewhere[@]}" --set 'topicPreflight.envFrom[0].secretRef.name=kafka'
exits 0 render shop "${elsewhere[@]}" --set 'topicPreflight.env.KAFKA_BROKERS=kafka,topicPreflight.env.PREFLIGHT_MIN_BROKERS=3'

# VALUES MESSAGE [OPTION]...
is_refused() {
  echo "topicPreflight: $1" >refused.yaml
  exits 1 helm template shop example "${@:3}" --values refused.yaml
  said "topic-preflight: $2"
}
is_refused '{}' 'image is required'
is_refused 'null' 'pass the include a map of values'
is_refused '{image: i, bootstrapServers: null}' 'bootstrapServers is required'
is_refused '{image: i, topics: null}' 'topics or topicsVolume is required'
is_refused '{image: i, topics: " "}' 'topics is empty'
is_refused '{image: i, topic: orders}' 'topic is not one of bootstrapServers, env,'
is_refused '{image: i, envFrom: kafka}' 'envFrom must be a list'
is_refused '{image: i, timeoutSeconds: 2m}' 'timeoutSeconds must be a whole number'
is_refused '{image: i, env: {PREFLIGHT_CLUSTER_ID: null}}' 'env.PREFLIGHT_CLUSTER_ID has no value'
is_refused '{image: i, env: {PREFLIGHT_OWNS: [a, b]}}' 'env.PREFLIGHT_OWNS must be text'
is_refused '{image: i, env: {PREFLIGHT_TIMEOUT: 5m}}' 'remove env.PREFLIGHT_TIMEOUT, since the value timeoutSeconds' "${as_sidecar[@]}"

render shop --set-json 'topicPreflight.topics="orders:6:3:2\n/pay\\w+/ partitions>=12"' | localise chart-passing "$kafka_bootstrap"
exits 0 podman kube play chart-passing.yaml
eventually app_runs chart-passing

render shop --set topicPreflight.topics=orders:7 | localise chart-failing "$kafka_bootstrap"
podman kube play chart-failing.yaml >"$work/said" 2>&1 || true
said 'exited with code 1'
! app_runs chart-failing || fail "the application started behind a failing gate"

# podman has no native sidecars, so it cannot show the application being held back. Here the gate is an ordinary
# container, and the test asks the start-up probe as a kubelet would: 503 until the mounted contract is fixed.
render reloading "${as_sidecar[@]}" --set "topicsFile=absent,topicPreflight.port=$(spare_port 4)" |
  localise chart-sidecar "$kafka_bootstrap"
probe=$(gate_of chart-sidecar.yaml | jq -r '"http://127.0.0.1:\(.ports[0].containerPort)\(.startupProbe.httpGet.path)"')
yq -y 'if .kind != "Deployment" then . else
  .spec.template.spec |= (.containers += [.initContainers[0] | del(.restartPolicy, .startupProbe, .ports)] | del(.initContainers))
  end' chart-sidecar.yaml >ordinary.yaml
exits 0 podman kube play ordinary.yaml
probe_answers() { curl --noproxy '*' -sS -o /dev/null -w '%{http_code}' "$probe" | grep -x "$1"; }
eventually probe_answers 503
echo orders:6:3:2 >"$(podman volume inspect --format '{{.Mountpoint}}' reloading-topics)/topics.txt"
eventually probe_answers 200
