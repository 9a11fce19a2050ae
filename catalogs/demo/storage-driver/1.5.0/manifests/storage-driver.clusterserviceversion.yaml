apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  name: storage-driver.v1.5.0
  annotations:
    alm-examples: '[{"apiVersion": "storage-driver.example.com/v1", "kind": "Volume", "metadata": {"name": "sample"}}]'
    capabilities: Basic Install
    categories: Storage
    containerImage: registry.example/demo/storage-driver:v1.5.0
    createdAt: "2026-01-05T10:00:00Z"
    description: A made-up operator.
    repository: https://example.com/demo
    support: Demo project
spec:
  version: 1.5.0
  replaces: storage-driver.v1.4.0
  displayName: Storage driver
  description: A made-up operator that manages volumes.
  minKubeVersion: 1.25.0
  keywords: [storage-driver]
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
    - {name: volumes.storage-driver.example.com, kind: Volume, version: v1, description: A volume.}
  install:
    strategy: deployment
    spec:
      permissions:
      - serviceAccountName: storage-driver
        rules:
        - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, update]}
        - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
      clusterPermissions:
      - serviceAccountName: storage-driver
        rules:
        - {apiGroups: [storage-driver.example.com], resources: [volumes], verbs: [get, list, watch]}
      deployments:
      - name: storage-driver
        spec:
          selector:
            matchLabels: {app: storage-driver}
          template:
            metadata:
              labels: {app: storage-driver}
            spec:
              serviceAccountName: storage-driver
              containers:
              - name: manager
                image: registry.example/demo/storage-driver:v1.4.0
                args: [--leader-elect]
                resources: {requests: {cpu: 10m, memory: 64Mi}}
                env:
                - name: WATCH_NAMESPACE
                  valueFrom:
                    fieldRef:
                      fieldPath: metadata.annotations['olm.targetNamespaces']
                - name: LOG_LEVEL
                  value: info
