apiVersion: v2
name: once
version: 1.0.0
