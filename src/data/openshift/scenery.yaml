---
# What a trial's cluster has on OpenShift, beside ../scenery.yaml. Words that start with a dollar sign are filled in.
# The installer writes some fields even when they are empty, and playbooks count on them.
{apiVersion: v1, kind: Namespace, metadata: {name: openshift}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: openshift-config}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: openshift-config-managed}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: openshift-machine-api}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: openshift-monitoring}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: openshift-user-critical}, value: 1000000000}
---
apiVersion: config.openshift.io/v1
kind: ClusterVersion
metadata: {name: version}
spec: {clusterID: 00000000-0000-4000-8000-000000000004}
status:
  desired: {version: $OPENSHIFT, image: trial.example/release}
  history:
  - {state: Completed, version: $OPENSHIFT, image: trial.example/release, startedTime: "$NOW", completionTime: "$NOW"}
  conditions:
  - {type: Available, status: "True", lastTransitionTime: "$NOW"}
  - {type: Progressing, status: "False", lastTransitionTime: "$NOW"}
  capabilities:
    enabledCapabilities: &capabilities [Build, Console, DeploymentConfig, ImageRegistry, Ingress, MachineAPI]
    knownCapabilities: *capabilities
---
apiVersion: config.openshift.io/v1
kind: Infrastructure
metadata: {name: cluster}
spec: {cloudConfig: {name: ""}, platformSpec: {type: None}}
status:
  apiServerURL: https://api.trial.example:6443
  apiServerInternalURI: https://api-int.trial.example:6443
  controlPlaneTopology: HighlyAvailable
  infrastructureTopology: HighlyAvailable
  infrastructureName: trial
  platform: None
  platformStatus: {type: None}
---
apiVersion: config.openshift.io/v1
kind: Network
metadata: {name: cluster}
spec: &network
  networkType: OVNKubernetes
  clusterNetwork: [{cidr: 10.244.0.0/16, hostPrefix: 24}]
  serviceNetwork: [10.96.0.0/16]
status: *network
---
{apiVersion: config.openshift.io/v1, kind: Ingress, metadata: {name: cluster}, spec: {domain: apps.trial.example}}
---
{apiVersion: config.openshift.io/v1, kind: DNS, metadata: {name: cluster}, spec: {baseDomain: trial.example}}
---
{apiVersion: config.openshift.io/v1, kind: APIServer, metadata: {name: cluster}, spec: {audit: {profile: Default}}}
---
apiVersion: config.openshift.io/v1
kind: Authentication
metadata: {name: cluster}
spec: {oauthMetadata: {name: ""}, serviceAccountIssuer: "", type: ""}
---
{apiVersion: config.openshift.io/v1, kind: Proxy, metadata: {name: cluster}, spec: {trustedCA: {name: ""}}}
---
{apiVersion: operator.openshift.io/v1, kind: Console, metadata: {name: cluster}, spec: {managementState: Managed}}
---
# OpenShift lets only some users choose a Route's host.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: custom-host}
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
    - {apiGroups: [route.openshift.io], apiVersions: [v1], resources: [routes], operations: [CREATE]}
  validations:
  - reason: Forbidden
    message: "spec.host: Forbidden: you do not have permission to set the host field of the route"
    expression: >-
      !has(object.spec) || !has(object.spec.host) || object.spec.host == '' ||
      authorizer.group('route.openshift.io').resource('routes').subresource('custom-host')
      .namespace(request.namespace).check('create').allowed()
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: custom-host}
spec: {policyName: custom-host, validationActions: [Deny]}
