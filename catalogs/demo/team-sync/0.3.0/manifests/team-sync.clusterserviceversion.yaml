apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: team-sync.v0.3.0
  annotations:
    alm-examples: '[{"apiVersion": "team-sync.example.com/v1", "kind": "Team", "metadata": {"name": "sample"}}]'
    capabilities: Basic Install
    categories: Storage
    containerImage: registry.example/demo/team-sync:v0.3.0
    createdAt: "2026-01-05T10:00:00Z"
    description: A made-up operator.
    repository: https://example.com/demo
    support: Demo project
spec:
  version: 0.3.0
  replaces: team-sync.v0.2.0
  displayName: Team sync
  description: A made-up operator that manages teams.
  minKubeVersion: 1.25.0
  keywords: [team-sync]
  provider: {name: Demo project}
  maintainers: [{name: Demo project, email: demo@example.com}]
  links: [{name: Home, url: "https://example.com/demo"}]
  icon: [{mediatype: image/svg+xml, base64data: PHN2Zy8+}]
  installModes:
  - {type: OwnNamespace, supported: true}
  - {type: SingleNamespace, supported: true}
  - {type: MultiNamespace, supported: false}
  - {type: AllNamespaces, supported: true}
  customresourcedefinitions:
    owned:
    - {name: teams.team-sync.example.com, kind: Team, version: v1, description: A team.}
  install:
    strategy: deployment
    spec:
      permissions:
      - serviceAccountName: team-sync
        rules:
        - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, update]}
        - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
      clusterPermissions:
      - serviceAccountName: team-sync
        rules:
        - {apiGroups: [team-sync.example.com], resources: [teams], verbs: [get, list, watch]}
        - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [create]}
      deployments:
      - name: team-sync
        spec:
          selector:
            matchLabels: {app: team-sync}
          template:
            metadata:
              labels: {app: team-sync}
            spec:
              serviceAccountName: team-sync
              containers:
              - name: manager
                image: registry.example/demo/team-sync:v0.3.0
                args: [--leader-elect]
                resources: {requests: {cpu: 10m, memory: 64Mi}}
                env:
                - name: LOG_LEVEL
                  value: info
