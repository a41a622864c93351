apiVersion: v1
kind: PersistentVolume
metadata:
  name: {{ .Release.Namespace }}
spec:
  {{ .Values.source }}
  {{- range $field, $text := .Values.spec }}
  {{ $field }}: {{ $text }}
  {{- end }}
