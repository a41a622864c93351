{{- $login := lookup "v1" "Secret" .Release.Namespace "login" }}
{{- $claim := lookup "v1" "PersistentVolumeClaim" .Release.Namespace (.Values.looksFor | default "files") }}
{{- $ours := and $claim (eq (index $claim.metadata.annotations "meta.helm.sh/release-name") .Release.Name) }}
apiVersion: v1
kind: Secret
metadata:
  name: login
data:
  password: {{ if $login }}{{ $login.data.password }}{{ else }}{{ randAlphaNum 8 | b64enc }}{{ end }}
{{- if or (not $claim) .Values.always (and .Values.ifOurs $ours) }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: files
  annotations:
    note: {{ .Values.note | quote }}
    {{- if .Values.keep }}
    helm.sh/resource-policy: keep
    {{- end }}
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 1Gi
{{- end }}
