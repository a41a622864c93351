apiVersion: v2
name: verbatim
version: 1.0.0
