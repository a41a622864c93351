apiVersion: v2
name: disk
description: A PersistentVolume, named after the namespace so that each test has its own.
version: 1.0.0
