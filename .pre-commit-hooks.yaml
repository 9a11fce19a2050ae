- id: olmscan
  name: olmscan
  description: Checks the operator bundles whose files have changed
  language: rust
  entry: olmscan check
  files: (\.clusterserviceversion\.ya?ml|(^|/)[0-9v][^/]*/(manifests|metadata)/[^/]+\.(ya?ml|json)|(^|/)bundle/(manifests|metadata)/[^/]+\.(ya?ml|json))$
  exclude: (^|/)config/manifests/
  require_serial: true
