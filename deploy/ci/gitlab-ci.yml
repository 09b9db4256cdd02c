# Add to .gitlab-ci.yml. The contract is the repository's topics.txt.
# A job's image needs a shell and the gate's has none, so the job installs the binary and caches it.
# Set as CI/CD variables: GATE_GIT_URL (a clone of topic-preflight), KAFKA_BOOTSTRAP_SERVERS, KAFKA_SASL_USERNAME,
# KAFKA_SASL_PASSWORD (masked) and, for a private CA, KAFKA_SSL_CA_PEM.
kafka-topics:
  image: docker.io/library/rust:1-bookworm
  variables:
    KAFKA_SECURITY_PROTOCOL: SASL_SSL
    KAFKA_SASL_MECHANISM: SCRAM-SHA-512
    PREFLIGHT_TOPICS_FILE: topics.txt
  cache:
    key: topic-preflight
    paths: [.gate]
  script:
    - cargo install --locked --root .gate --git "$GATE_GIT_URL" topic-preflight
    - .gate/bin/topic-preflight

# smoke writes, so it gets a throwaway cluster. It waits for the broker to start.
kafka-smoke:
  image: docker.io/library/rust:1-bookworm
  services:
    - name: docker.io/apache/kafka:4.4.0
      alias: kafka
      variables:
        KAFKA_NODE_ID: "1"
        KAFKA_PROCESS_ROLES: broker,controller
        KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
        KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
        KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
        KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
        KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
        KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: "1"
        KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: "1"
        KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: "1"
  variables:
    THROWAWAY_KAFKA: kafka:9092
  cache:
    key: topic-preflight
    paths: [.gate]
  script:
    - cargo install --locked --root .gate --git "$GATE_GIT_URL" topic-preflight
    # env -i keeps out the project's variables, which win over a job's and name the real cluster.
    - env -i KAFKA_BOOTSTRAP_SERVERS="$THROWAWAY_KAFKA" PREFLIGHT_MODE=dev .gate/bin/topic-preflight smoke
