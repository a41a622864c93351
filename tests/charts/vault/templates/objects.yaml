{{- if .Values.fail }}{{ fail .Values.fail }}{{ end }}
{{- if and .Values.failsUpgrades .Release.IsUpgrade }}{{ fail "give the old password" }}{{ end }}
{{- if .Values.name }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Values.name }}
spec:
  serviceName: {{ .Release.Name }}.{{ .Release.Namespace }}
  selector:
    matchLabels: {{ merge (dict "app" "vault") .Values.labels | toJson }}
  template:
    metadata:
      annotations: {restart: {{ randAlpha 8 }}}
    spec:
      containers: [{name: vault, image: {{ .Values.image | quote }}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        resources: {requests: {storage: {{ .Values.size }}}}
{{- end }}
{{- with .Values.claim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: files
  annotations: {{ .annotations | default dict | toJson }}
spec: {{ .spec | default dict | toJson }}
{{- end }}
{{- with .Values.definition }}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusters.postgresql.cnpg.io
  annotations: {{ .annotations | default dict | toJson }}
{{- end }}
{{- if and .Values.database (.Capabilities.APIVersions.Has "postgresql.cnpg.io/v1") }}
---
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: {{ .Values.database }}}
{{- end }}
{{- with .Values.volume }}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk}
spec: {{ toJson . }}
{{- end }}
