# YAML text, so that an entry is replaced and not merged.
spec:
  accessModes: "[ReadWriteOnce]"
  capacity: "{storage: 1Gi}"
source: "csi: {driver: disks.example.com, volumeHandle: a}"
