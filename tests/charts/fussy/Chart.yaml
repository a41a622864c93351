apiVersion: v2
name: fussy
description: It insists on APIs, and on what its list of users holds.
version: 1.0.0
