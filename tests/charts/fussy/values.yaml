size: 1Gi
issuer:
  api: cert-manager.io/v1
