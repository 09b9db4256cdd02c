{{- if .Values.topicsFile }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-topics
data:
  topics.txt: {{ quote .Values.topicsFile }}
{{- end }}
