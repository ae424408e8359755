# Code generated from config/operator by `make chart`. DO NOT EDIT.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    app.kubernetes.io/name: seatgate
  name: seatgate-bindings
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: '[object.metadata.?labels.orValue({}), object.metadata.?annotations.orValue({})].exists(keys,
      keys.exists(key, key.contains(''seatgate.dev'')))'
    name: mentions-seatgate
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - pods/binding
      - bindings
  validations:
  - expression: '!object.metadata.?labels.orValue({}).exists(key, key.matches(''^([^/]*[.])?seatgate[.]dev(/|$)''))'
    message: a binding must not carry seatgate.dev labels, since they would be copied
      to the pod
    reason: Forbidden
  - expression: '!variables.annotated || authorizer.group('''').resource(''pods'').subresource(''binding'').check(''create'').allowed()'
    message: only a scheduler, which may create pods/binding in all namespaces, may
      send seatgate.dev annotations in a binding, since they would be copied to the
      pod
    reason: Forbidden
  - expression: '!variables.annotated || object.metadata.?uid.orValue('''') != '''''
    message: a binding that carries seatgate.dev annotations must be sent to pods/binding,
      with its pod's metadata.uid
    reason: Forbidden
  variables:
  - expression: object.metadata.?annotations.orValue({}).exists(key, key.startsWith('seatgate.dev/')
      || key.startsWith('pool.seatgate.dev/'))
    name: annotated
