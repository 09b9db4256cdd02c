# `kubectl apply -k .` in the namespace of the Kafka cluster my-cluster, which has a TLS listener with SCRAM on 9093.
# One file both makes the topics and is the gate's contract.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [topics.yaml, user.yaml, deployment.yaml]
configMapGenerator:
  - name: shop-topics
    files: [topics.yaml]
