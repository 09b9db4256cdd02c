# Copy to .github/workflows/. The contract is the repository's topics.txt.
# In each `uses:`, replace <owner> and <commit> with the repository of topic-preflight that you use, and a commit of it.
name: Kafka smoke test
on: [pull_request, workflow_dispatch]
permissions:
  contents: read
jobs:
  topics:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v4
      - name: Check the topics
        uses: <owner>/topic-preflight@<commit>
        with:
          bootstrap-servers: ${{ vars.KAFKA_BOOTSTRAP_SERVERS }}
          topics-file: topics.txt
        env:
          KAFKA_SECURITY_PROTOCOL: SASL_SSL
          KAFKA_SSL_CA_PEM: ${{ vars.KAFKA_SSL_CA_PEM }} # unset for a public CA
          KAFKA_SASL_MECHANISM: SCRAM-SHA-512
          KAFKA_SASL_USERNAME: ${{ vars.KAFKA_SASL_USERNAME }}
          KAFKA_SASL_PASSWORD: ${{ secrets.KAFKA_SASL_PASSWORD }}
  # smoke writes, so it gets a throwaway cluster. It waits for the broker to start.
  smoke:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    services:
      kafka:
        image: docker.io/apache/kafka:4.4.0
        ports: ["9092:9092"]
    steps:
      - name: Write and read a record on every broker
        uses: <owner>/topic-preflight@<commit>
        with:
          command: smoke
          bootstrap-servers: localhost:9092
          mode: dev
