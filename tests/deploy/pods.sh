# shellcheck shell=bash disable=SC2154 # variables come from setting.sh
# `podman kube play` starts the application after a passing gate, and not after a failing one.

# NAME BOOTSTRAP [DEFAULTS]: the manifests on standard input, with the local images, network and broker.
# The annotation keeps the init container, which podman 4.3 races itself to remove.
localise() {
  # shellcheck disable=SC2016 # jq's variables
  yq -y --arg name "$1" --arg bootstrap "$2" --arg defaults "${3:-}" --arg gate "$image" --arg app "$app_image" '
    select(.apiVersion != "kafka.strimzi.io/v1") | if .kind != "Deployment" then . else
      .metadata.name = $name
      | (.metadata, .spec.template.metadata).annotations."io.podman.annotations.init.container.type" = "always"
      | .spec.template.spec |= (
        .volumes = [.volumes[]? | if .secret then {name, configMap: {name: .secret.secretName}} else . end]
        | .hostNetwork = true | .containers[0].image = $app | .initContainers[0] |= (
          .image = $gate | (.env[] | select(.name == "KAFKA_BOOTSTRAP_SERVERS") | .value) = $bootstrap
          | .env += [{name: "PREFLIGHT_DEFAULTS", value: $defaults}, {name: "PREFLIGHT_GRACE", value: "0"}]))
    end' >"$1.yaml"
}
app_runs() { podman ps --format '{{.Names}}' | grep -E "^$1-.*-app$"; }

localise passing "$kafka_bootstrap" <"$repo/deploy/kubernetes/init-container.yaml"
exits 0 podman kube play passing.yaml
eventually app_runs passing

localise failing "$kafka_bootstrap" retention.ms=1 <"$repo/deploy/kubernetes/init-container.yaml"
podman kube play failing.yaml >"$work/said" 2>&1 || true
said 'exited with code 1'
! app_runs failing || fail "the application started behind a failing gate"

# The two secrets are what Strimzi's operators would make. podman 4.3 cannot mount a Secret, so here
# they are ConfigMaps with the same files.
jaas="org.apache.kafka.common.security.scram.ScramLoginModule required username=\"shop\" password=\"$password\";"
secret() { kubectl create configmap "$@" --dry-run=client -o yaml && echo ---; }
{
  secret my-cluster-cluster-ca-cert --from-file "$work/tls/ca.crt"
  secret shop --from-literal "sasl.jaas.config=$jaas"
  kubectl kustomize "$repo/deploy/kubernetes/strimzi"
} | localise strimzi "$secure_bootstrap"
exits 0 podman kube play strimzi.yaml
eventually app_runs strimzi
