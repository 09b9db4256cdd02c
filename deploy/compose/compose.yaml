# docker compose up --wait
# The broker is reachable only from these services. An application on the host needs a second, published listener.
services:
  kafka:
    image: docker.io/apache/kafka:4.4.0
    # Once any setting is given, the image drops all of its defaults. So these are all needed.
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: PLAINTEXT://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: PLAINTEXT://kafka:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1

  # It waits for the broker itself, so the broker needs no health check.
  topics:
    image: topic-preflight:0.2.0
    build: ../.. # a clone of topic-preflight; in a copy of this file, drop this line once the image is built
    depends_on: [kafka]
    read_only: true
    cap_drop: [ALL]
    environment:
      KAFKA_BOOTSTRAP_SERVERS: kafka:9092
      PREFLIGHT_MODE: dev
      PREFLIGHT_DEV_MAX_REPLICAS: 1
      PREFLIGHT_TOPICS: |
        orders   partitions=6   replicas=3 min.insync.replicas=2
        payments partitions>=12 replicas=3

  # Your application goes here. `up --wait` fails on a finished service that nothing depends on in this way.
  app:
    image: docker.io/apache/kafka:4.4.0
    command: [/opt/kafka/bin/kafka-console-consumer.sh, --bootstrap-server, "kafka:9092", --topic, orders]
    depends_on:
      topics:
        condition: service_completed_successfully
