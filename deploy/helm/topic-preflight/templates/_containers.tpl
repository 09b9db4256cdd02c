{{- /* The gate as an init container: one item of initContainers. The argument is a map of the values in docs/helm.md. */ -}}
{{- define "topic-preflight.initContainer" -}}
  {{- include "topic-preflight.checkValues" . -}}
  {{- $variables := dict -}}
  {{- if not (kindIs "invalid" .timeoutSeconds) -}}
    {{- $_ := set $variables "PREFLIGHT_TIMEOUT" (printf "%ds" (int .timeoutSeconds)) -}}
  {{- end -}}
  {{- include "topic-preflight.container" (dict "values" . "variables" $variables) -}}
{{- end -}}

{{- /*
The gate as a native sidecar: one item of initContainers. It takes the same values.
The timeout and the port are always stated, so that envFrom cannot put them at odds with the probe.
*/ -}}
{{- define "topic-preflight.sidecar" -}}
  {{- include "topic-preflight.checkValues" . -}}
  {{- $timeout := int (default 60 .timeoutSeconds) -}}
  {{- $port := int (default 9466 .port) -}}
  {{- $variables := dict "PREFLIGHT_TIMEOUT" (printf "%ds" $timeout) "PREFLIGHT_LISTEN" (printf ":%d" $port) -}}
  {{- include "topic-preflight.container" (dict "values" . "variables" $variables) }}
  args: [watch]
  restartPolicy: Always
  ports:
    - {name: preflight, containerPort: {{ $port }}}
  startupProbe:
    httpGet: {path: /startup, port: preflight}
    periodSeconds: 1
    {{- /* It outlasts the timeout, so that the gate ends by itself and leaves its reason. */}}
    failureThreshold: {{ add $timeout 15 }}
{{- end -}}

{{- /* Private: what both forms share. It takes `values`, and the form's own `variables`. */ -}}
{{- define "topic-preflight.container" -}}
  {{- $values := .values -}}
  {{- $variables := .variables -}}
  {{- $mounts := default list $values.volumeMounts -}}
  {{- with $values.bootstrapServers -}}
    {{- $_ := set $variables "KAFKA_BOOTSTRAP_SERVERS" . -}}
  {{- end -}}
  {{- with $values.topics -}}
    {{- $_ := set $variables "PREFLIGHT_TOPICS" . -}}
  {{- end -}}
  {{- with $values.topicsVolume -}}
    {{- $_ := set $variables "PREFLIGHT_TOPICS_FILE" "/etc/topic-preflight" -}}
    {{- $mounts = prepend $mounts (dict "name" . "mountPath" "/etc/topic-preflight" "readOnly" true) -}}
  {{- end -}}
  {{- $sources := dict "KAFKA_BOOTSTRAP_SERVERS" "bootstrapServers" "PREFLIGHT_TOPICS" "topics"
        "PREFLIGHT_TOPICS_FILE" "topicsVolume" "PREFLIGHT_TIMEOUT" "timeoutSeconds" "PREFLIGHT_LISTEN" "port" -}}
  {{- range $name, $value := $values.env -}}
    {{- if hasKey $variables $name -}}
      {{- fail (printf "topic-preflight: remove env.%s, since the value %s sets that variable" $name (get $sources $name)) -}}
    {{- end -}}
    {{- $_ := set $variables $name $value -}}
  {{- end -}}
- name: topic-preflight
  image: {{ quote $values.image }}
  {{- with $values.imagePullPolicy }}
  imagePullPolicy: {{ quote . }}
  {{- end }}
  {{- with $variables }}
  env:
    {{- range $name, $value := . }}
    - name: {{ quote $name }}
      {{- include "topic-preflight.variableValue" $value | nindent 6 }}
    {{- end }}
  {{- end }}
  {{- with $values.envFrom }}
  envFrom: {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- with $mounts }}
  volumeMounts: {{- toYaml . | nindent 4 }}
  {{- end }}
  resources:
    {{- with $values.resources }}
    {{- toYaml . | nindent 4 }}
    {{- else }}
    requests: {cpu: 10m, memory: 8Mi}
    limits: {memory: 32Mi}
    {{- end }}
  securityContext:
    {{- with $values.securityContext }}
    {{- toYaml . | nindent 4 }}
    {{- else }}
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities:
      drop: [ALL]
    {{- end }}
{{- end -}}

{{- /*
Private: the `value` or `valueFrom` of one variable.
The kubelet expands $(NAME) and turns $$ into $, so each $ is doubled. toJson writes 1000000 where toString writes 1e+06.
*/ -}}
{{- define "topic-preflight.variableValue" -}}
  {{- if kindIs "map" . -}}
    {{- toYaml . -}}
  {{- else if kindIs "string" . -}}
    value: {{ replace "$" "$$" . | quote }}
  {{- else -}}
    value: {{ toJson . | quote }}
  {{- end -}}
{{- end -}}
