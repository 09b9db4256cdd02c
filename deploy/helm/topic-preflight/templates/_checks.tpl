{{- /* Private: fails the render, and names the value, if one is missing, unknown or of the wrong kind. A null value is unset. */ -}}
{{- define "topic-preflight.checkValues" -}}
  {{- if not (kindIs "map" .) -}}
    {{- fail "topic-preflight: pass the include a map of values, such as .Values.topicPreflight, with at least image" -}}
  {{- end -}}
  {{- if not .image -}}
    {{- fail "topic-preflight: image is required. None is published, so build one and push it to your registry" -}}
  {{- end -}}

  {{- $kinds := dict "image" "string" "imagePullPolicy" "string" "bootstrapServers" "string" "topics" "string"
        "topicsVolume" "string" "timeoutSeconds" "number" "port" "number" "env" "map" "envFrom" "slice"
        "volumeMounts" "slice" "resources" "map" "securityContext" "map" -}}
  {{- $kindNames := dict "string" "text" "map" "a map" "slice" "a list" -}}
  {{- range $name, $value := . -}}
    {{- $kind := get $kinds $name -}}
    {{- if not $kind -}}
      {{- fail (printf "topic-preflight: %s is not one of %s" $name (keys $kinds | sortAlpha | join ", ")) -}}
    {{- else if kindIs "invalid" $value -}}
    {{- else if eq $kind "number" -}}
      {{- if not (regexMatch "^[1-9][0-9]*$" (toJson $value | trimAll "\"")) -}}
        {{- fail (printf "topic-preflight: %s must be a whole number above 0" $name) -}}
      {{- end -}}
    {{- else if not (kindIs $kind $value) -}}
      {{- fail (printf "topic-preflight: %s must be %s" $name (get $kindNames $kind)) -}}
    {{- else if and (eq $kind "string") (not (trim $value)) -}}
      {{- fail (printf "topic-preflight: %s is empty. Give it a value, or set it to null" $name) -}}
    {{- end -}}
  {{- end -}}

  {{- $env := default dict .env -}}
  {{- range $name, $value := $env -}}
    {{- if kindIs "invalid" $value -}}
      {{- fail (printf "topic-preflight: env.%s has no value" $name) -}}
    {{- end -}}
    {{- $isReference := false -}}
    {{- if kindIs "map" $value -}}
      {{- $isReference = and (eq (len $value) 1) (kindIs "map" $value.valueFrom) -}}
    {{- end -}}
    {{- if and (has (kindOf $value) (list "map" "slice")) (not $isReference) -}}
      {{- fail (printf "topic-preflight: env.%s must be text, a number, a boolean or a map that holds only valueFrom" $name) -}}
    {{- end -}}
  {{- end -}}

  {{- /* What envFrom holds is not known until the pod starts. */ -}}
  {{- if not .envFrom -}}
    {{- $servers := pick $env "KAFKA_BOOTSTRAP_SERVERS" "KAFKA_BROKERS" "KAFKA_PROPERTIES_FILE" "PREFLIGHT_FRAMEWORK" -}}
    {{- if not (or .bootstrapServers $servers) -}}
      {{- fail "topic-preflight: bootstrapServers is required, unless env or envFrom says where the cluster is" -}}
    {{- end -}}
    {{- $contract := pick $env "PREFLIGHT_TOPICS" "PREFLIGHT_TOPICS_FILE" "PREFLIGHT_MIN_BROKERS" "PREFLIGHT_FRAMEWORK" -}}
    {{- if not (or .topics .topicsVolume $contract) -}}
      {{- fail "topic-preflight: topics or topicsVolume is required, unless env or envFrom holds the contract" -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
