# Guards what a binding copies to its pod: its labels and annotations. No pod policy sees that write,
# and this one cannot see the pod.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seatgate-bindings
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [CREATE]
      resources: [pods/binding, bindings]
  matchConditions:
  - name: mentions-seatgate
    expression: >-
      [object.metadata.?labels.orValue({}), object.metadata.?annotations.orValue({})].exists(keys, keys.exists(key, key.contains('seatgate.dev')))
  variables:
  - name: annotated
    expression: object.metadata.?annotations.orValue({}).exists(key, key.startsWith('seatgate.dev/') || key.startsWith('pool.seatgate.dev/'))
  validations:
  # Labels make a pod licensed, so nobody may send them.
  - expression: >-
      !object.metadata.?labels.orValue({}).exists(key, key.matches('^([^/]*[.])?seatgate[.]dev(/|$)'))
    reason: Forbidden
    message: a binding must not carry seatgate.dev labels, since they would be copied to the pod
  # Volcano sends the pod's own annotations back. A scheduler is trusted to leave them as they are.
  # The check names no namespace, so a right that a tenant has in its own does not pass.
  - expression: >-
      !variables.annotated || authorizer.group('').resource('pods').subresource('binding').check('create').allowed()
    reason: Forbidden
    message: >-
      only a scheduler, which may create pods/binding in all namespaces, may send seatgate.dev annotations
      in a binding, since they would be copied to the pod
  # The UID is a precondition: it keeps one pod's grant from landing on a later pod of the same name.
  - expression: >-
      !variables.annotated || object.metadata.?uid.orValue('') != ''
    reason: Forbidden
    message: a binding that carries seatgate.dev annotations must be sent to pods/binding, with its pod's metadata.uid
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: seatgate-bindings
spec:
  policyName: seatgate-bindings
  validationActions: [Deny]
