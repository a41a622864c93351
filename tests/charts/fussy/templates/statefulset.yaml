{{- if and .Values.monitor (not (.Capabilities.APIVersions.Has "monitoring.coreos.com/v1")) }}{{ fail "no" }}{{ end }}
{{- if .Values.backup }}{{ include "fussy.needs" (dict "root" . "api" "backup.example.com/v2beta1/Schedule") }}{{ end }}
{{- if .Values.tls }}{{ include "fussy.needs" (dict "root" . "api" .Values.issuer.api) }}{{ end }}
{{- if and .Values.plain (.Capabilities.APIVersions.Has "route.openshift.io/v1") }}{{ fail "not here" }}{{ end }}
{{- $name := "fussy" }}
{{- $service := "fussy" }}
{{- range .Values.users }}
{{- if not (has .role (list "reader" "writer")) }}{{ fail "no such role" }}{{ end }}
{{- if eq (.password | default "") "changeme" }}{{ fail "choose a password" }}{{ end }}
{{- if and .key (not (hasPrefix "ssh-" (.key | default ""))) }}{{ fail "not a key" }}{{ end }}
{{- if .namesIt }}{{ $name = .role }}{{ end }}
{{- if .namesItsService }}{{ $service = .role }}{{ end }}
{{- end }}
{{- if not (.Capabilities.APIVersions.Has "route.openshift.io/v1") }}
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ .Values.name | default $name }}
spec:
  serviceName: {{ $service }}
  volumeClaimTemplates:
    - metadata:
        name: data
        labels: {watched: {{ .Capabilities.APIVersions.Has "monitoring.coreos.com/v1" | quote }}}
      spec:
        resources: {requests: {storage: {{ .Values.size }}}}
{{- end }}
