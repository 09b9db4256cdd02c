# The builder runs on the build machine's own architecture and cross-compiles, so nothing is emulated.
FROM --platform=$BUILDPLATFORM docker.io/library/rust:1-bookworm AS build
ARG TARGETARCH
WORKDIR /src
COPY . .
RUN scripts/build-static out "$TARGETARCH" && scripts/notices out/licenses "$TARGETARCH"

FROM scratch
LABEL org.opencontainers.image.title="topic-preflight" \
      org.opencontainers.image.description="A start-up gate for Apache Kafka" \
      org.opencontainers.image.version="0.2.0" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /src/out/ /
USER 65532:65532
ENTRYPOINT ["/topic-preflight"]
