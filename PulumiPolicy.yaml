description: Catches what replaces GKE clusters, node pools and StatefulSets before it happens.
version: 0.5.0
runtime:
  name: python
  options:
    toolchain: pip
    virtualenv: venv
