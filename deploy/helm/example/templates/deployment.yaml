apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ quote .Release.Name }}
spec:
  selector:
    matchLabels:
      app: {{ quote .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ quote .Release.Name }}
    spec:
      automountServiceAccountToken: false
      {{- if .Values.topicsFile }}
      volumes:
        - name: topics
          configMap:
            name: {{ .Release.Name }}-topics
      {{- end }}
      initContainers:
        {{- if .Values.sidecar }}
        {{- include "topic-preflight.sidecar" .Values.topicPreflight | nindent 8 }}
        {{- else }}
        {{- include "topic-preflight.initContainer" .Values.topicPreflight | nindent 8 }}
        {{- end }}
      containers:
        - name: app
          image: {{ quote .Values.image }}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile: {type: RuntimeDefault}
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
