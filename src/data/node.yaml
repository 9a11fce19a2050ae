# A node of a trial. Operators take for granted what every real node has, so this one has it all.
# Words that start with a dollar sign are filled in.
apiVersion: v1
kind: Node
metadata:
  labels:
    kubernetes.io/arch: $ARCHITECTURE
    kubernetes.io/os: linux
    node-role.kubernetes.io/worker: ""
    node.kubernetes.io/instance-type: trial
    topology.kubernetes.io/region: trial
    topology.kubernetes.io/zone: trial-a
  annotations:
    node.alpha.kubernetes.io/ttl: "0"
    volumes.kubernetes.io/controller-managed-attach-detach: "true"
spec:
  podCIDR: 10.244.0.0/24
status:
  addresses: [{type: InternalIP, address: 192.0.2.10}]
  capacity: &size {cpu: "16", memory: 64Gi, ephemeral-storage: 100Gi, pods: "110"}
  allocatable: *size
  conditions:
  - {type: MemoryPressure, status: "False", lastHeartbeatTime: "$NOW", lastTransitionTime: "$NOW"}
  - {type: DiskPressure, status: "False", lastHeartbeatTime: "$NOW", lastTransitionTime: "$NOW"}
  - {type: PIDPressure, status: "False", lastHeartbeatTime: "$NOW", lastTransitionTime: "$NOW"}
  - {type: Ready, status: "True", reason: KubeletReady, lastHeartbeatTime: "$NOW", lastTransitionTime: "$NOW"}
  daemonEndpoints: {kubeletEndpoint: {Port: 10250}}
  nodeInfo:
    architecture: $ARCHITECTURE
    bootID: 00000000-0000-4000-8000-000000000001
    containerRuntimeVersion: cri-o://1.34.0
    kernelVersion: 6.1.0
    kubeProxyVersion: $KUBERNETES
    kubeletVersion: $KUBERNETES
    machineID: "00000000000040008000000000000002"
    operatingSystem: linux
    osImage: Linux
    systemUUID: 00000000-0000-4000-8000-000000000003
