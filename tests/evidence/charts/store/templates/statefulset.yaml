{{- if .Values.enabled }}
{{- $suffix := semverCompare ">=2" .Chart.Version | ternary "primary" "store" }}
{{- $labels := merge (dict "app" .Release.Name) .Values.selector }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Values.fullnameOverride | default (printf "%s-%s" .Release.Name $suffix) }}
  {{- if .Values.namespaced }}
  namespace: {{ .Release.Namespace }}
  {{- end }}
  labels:
    chart: {{ .Chart.Version }}
  {{- with .Values.policy }}
  annotations:
    helm.sh/resource-policy: {{ quote . }}
  {{- end }}
spec:
  replicas: {{ .Values.replicas }}
  {{- range $field, $text := .Values.spec }}
  {{ $field }}: {{ $text }}
  {{- end }}
  selector:
    matchLabels: {{ toJson $labels }}
  template:
    metadata:
      labels: {{ toJson $labels }}
      {{- if .Values.restartEachTime }}
      annotations:
        roll: {{ randAlphaNum 8 | quote }}
      {{- end }}
    spec:
      containers:
        - name: store
          image: {{ .Values.image }}
          {{- with .Values.argument }}
          args:
            - {{ . }}
          {{- end }}
  {{- if not .Values.disk.none }}
  volumeClaimTemplates:
    - metadata:
        name: data
        {{- range $field, $text := .Values.disk.metadata }}
        {{ $field }}: {{ tpl $text $ }}
        {{- end }}
      {{- if .Values.disk.typed }}
      apiVersion: v1
      kind: PersistentVolumeClaim
      {{- end }}
      spec:
        {{- range $field, $text := .Values.disk.spec }}
        {{ $field }}: {{ $text }}
        {{- end }}
        resources:
          requests:
            storage: {{ .Values.disk.size }}
  {{- end }}
{{- end }}
