{{- define "fussy.needs" }}
{{- if not (.root.Capabilities.APIVersions.Has .api) }}{{ fail "install its operator first" }}{{ end }}
{{- end }}
