apiVersion: v2
name: example
description: A service that starts only after topic-preflight has passed
version: 1.0.0
dependencies:
  - name: topic-preflight
    version: 0.2.0
    repository: file://../topic-preflight
