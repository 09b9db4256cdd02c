# shellcheck shell=bash disable=SC2154 # variables come from setting.sh
# A real kube-apiserver accepts every manifest, with the pods under the restricted profile.

etcd_url=http://127.0.0.1:$(spare_port 1) peer_url=http://127.0.0.1:$(spare_port 2)
in_background etcd --data-dir etcd --listen-client-urls "$etcd_url" --advertise-client-urls "$etcd_url" \
  --listen-peer-urls "$peer_url" --initial-advertise-peer-urls "$peer_url" --initial-cluster "default=$peer_url"
echo "$password,admin,1,system:masters" >tokens.csv
in_background kube-apiserver --etcd-servers "$etcd_url" --bind-address 127.0.0.1 --advertise-address 127.0.0.1 \
  --secure-port "$(spare_port 3)" --tls-cert-file tls/broker.pem --tls-private-key-file tls/broker.key \
  --token-auth-file tokens.csv --service-account-key-file tls/signer.key --service-account-signing-key-file tls/signer.key \
  --service-account-issuer tests --service-cluster-ip-range 10.0.0.0/24 --endpoint-reconciler-type none \
  --disable-admission-plugins ServiceAccount
k() {
  kubectl --kubeconfig /dev/null --cache-dir "$work/kube" --server "https://127.0.0.1:$(spare_port 3)" \
    --certificate-authority "$work/tls/ca.crt" --token "$password" --namespace gated "$@"
}
eventually k create namespace gated
exits 0 k label namespace gated pod-security.kubernetes.io/{enforce,warn}=restricted

# Strimzi's own definitions are not at hand, so these two accept any fields.
for kind in KafkaTopic KafkaUser; do
  exits 0 k create -f - <<YAML
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: ${kind,,}s.kafka.strimzi.io}
spec:
  group: kafka.strimzi.io
  scope: Namespaced
  names: {kind: $kind, plural: ${kind,,}s}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
YAML
  eventually k get "${kind,,}s"
done

# FILE: the server accepts these manifests and their pod, and would refuse the pod without the gate's securityContext.
is_accepted() {
  exits 0 k apply --dry-run=server --warnings-as-errors -f "$1"
  # The profile is enforced on pods, not on what makes them.
  yq 'select(.kind == "Deployment") | {apiVersion: "v1", kind: "Pod", metadata, spec: .spec.template.spec}' "$1" >pod.json
  exits 0 k apply --dry-run=server -f pod.json
  jq 'del(.spec.initContainers[0].securityContext)' pod.json >lax.json
  exits 1 k apply --dry-run=server -f lax.json
  said 'violates PodSecurity "restricted'
}

kubectl kustomize "$repo/deploy/kubernetes/strimzi" >kustomized.yaml
for manifest in "$repo"/deploy/kubernetes/*.yaml kustomized.yaml; do
  is_accepted "$manifest"
done
