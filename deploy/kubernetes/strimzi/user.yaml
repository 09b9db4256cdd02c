apiVersion: kafka.strimzi.io/v1
kind: KafkaUser
metadata:
  name: shop
  labels:
    strimzi.io/cluster: my-cluster
spec:
  authentication:
    type: scram-sha-512
  authorization:
    type: simple
    # The gate adds only DescribeConfigs to what the application needs.
    acls:
      - resource: {type: topic, name: orders}
        operations: [Read, DescribeConfigs]
      - resource: {type: topic, name: payments}
        operations: [Write, DescribeConfigs]
      - resource: {type: group, name: shop}
        operations: [Read]
