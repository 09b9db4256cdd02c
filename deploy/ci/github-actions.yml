# Copy to .github/workflows/. The contract is the repository's topics.txt.
# The variable GATE_IMAGE names the image that you built from the Dockerfile. If its registry is private, log in first.
name: Kafka smoke test
on: [pull_request, workflow_dispatch]
permissions:
  contents: read
jobs:
  topics:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    steps:
      - uses: actions/checkout@v4
      - name: Check the topics
        env:
          GATE_IMAGE: ${{ vars.GATE_IMAGE }}
          KAFKA_BOOTSTRAP_SERVERS: ${{ vars.KAFKA_BOOTSTRAP_SERVERS }}
          KAFKA_SECURITY_PROTOCOL: SASL_SSL
          KAFKA_SSL_CA_PEM: ${{ vars.KAFKA_SSL_CA_PEM }} # unset for a public CA
          KAFKA_SASL_MECHANISM: SCRAM-SHA-512
          KAFKA_SASL_USERNAME: ${{ vars.KAFKA_SASL_USERNAME }}
          KAFKA_SASL_PASSWORD: ${{ secrets.KAFKA_SASL_PASSWORD }}
        run: |
          docker run --rm --network host --volume "$PWD:/repo:ro" --workdir /repo \
            --env KAFKA_BOOTSTRAP_SERVERS --env KAFKA_SECURITY_PROTOCOL --env KAFKA_SSL_CA_PEM \
            --env KAFKA_SASL_MECHANISM --env KAFKA_SASL_USERNAME --env KAFKA_SASL_PASSWORD \
            --env PREFLIGHT_TOPICS_FILE=topics.txt --env PREFLIGHT_OUTPUT=github "$GATE_IMAGE"
  # smoke writes, so it gets a throwaway cluster. It waits for the broker to start.
  smoke:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    services:
      kafka:
        image: docker.io/apache/kafka:4.4.0
        ports: ["9092:9092"]
    steps:
      - name: Write and read a record on every broker
        env:
          GATE_IMAGE: ${{ vars.GATE_IMAGE }}
          KAFKA_BOOTSTRAP_SERVERS: localhost:9092
        run: |
          docker run --rm --network host --env KAFKA_BOOTSTRAP_SERVERS \
            --env PREFLIGHT_MODE=dev --env PREFLIGHT_OUTPUT=github "$GATE_IMAGE" smoke
