{{- if and .Values.needs (not (.Capabilities.APIVersions.Has .Values.needs)) }}{{ fail "the cluster lacks an API" }}{{ end }}
{{- range .Values.users }}
{{- if not (has .role (list "reader" "writer")) }}{{ fail "no such role" }}{{ end }}
{{- end }}
