FROM docker.io/library/rust:1-bookworm AS build
WORKDIR /src
COPY . .
RUN scripts/build-static out

FROM scratch
LABEL org.opencontainers.image.title="topic-preflight" \
      org.opencontainers.image.description="A start-up gate for Apache Kafka" \
      org.opencontainers.image.version="0.1.0" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /src/out/topic-preflight /topic-preflight
USER 65532:65532
ENTRYPOINT ["/topic-preflight"]
