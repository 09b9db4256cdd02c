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
