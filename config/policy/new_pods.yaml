# Refuses a new pod that would run uncounted: a licensed one with no gate, or one that asks in a way
# that Seatgate would not see. A pod is licensed if it has a claim label, or a pool label that is not "0".
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seatgate-new-pods
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [CREATE]
      resources: [pods]
  matchConditions:
  - name: mentions-seatgate-and-is-not-plainly-gated
    expression: >-
      (has(object.metadata.labels) && object.metadata.labels.exists(key, key.contains('seatgate.dev')) ||
        has(object.metadata.annotations) && object.metadata.annotations.exists(key, key.contains('seatgate.dev/'))) &&
      !(object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == 'seatgate.dev/seat') &&
        'seatgate.dev/managed' in object.metadata.?labels.orValue({}) &&
        !('seatgate.dev/grant' in object.metadata.?annotations.orValue({})) &&
        object.metadata.labels.exists(key, key == 'seatgate.dev/claim' || key.startsWith('pool.seatgate.dev/') && object.metadata.labels[key] != '0') &&
        object.metadata.labels.all(key, !key.contains('seatgate.dev') || key.startsWith('pool.seatgate.dev/') ||
          key in ['seatgate.dev/claim', 'seatgate.dev/managed', 'seatgate.dev/group']))
  variables:
  - name: labels
    expression: object.metadata.?labels.orValue({})
  - name: annotations
    expression: object.metadata.?annotations.orValue({})
  - name: licensed
    expression: variables.labels.exists(key, key == 'seatgate.dev/claim' || key.startsWith('pool.seatgate.dev/') && variables.labels[key] != '0')
  # pod_edits.yaml has the same rule for a label that is added later.
  - name: unknownLabels
    expression: >-
      variables.labels.filter(key, key.matches('^([^/]*[.])?seatgate[.]dev(/|$)') &&
        !key.startsWith('pool.seatgate.dev/') && !(key in ['seatgate.dev/claim', 'seatgate.dev/managed', 'seatgate.dev/group']))
  - name: labelsAsAnnotations
    expression: variables.annotations.filter(key, key == 'seatgate.dev/claim' || key.startsWith('pool.seatgate.dev/') && variables.annotations[key] != '0')
  - name: requestOptions
    expression: variables.annotations.filter(key, key in ['seatgate.dev/or', 'seatgate.dev/group-by'])
  validations:
  - expression: size(variables.unknownLabels) == 0
    messageExpression: >-
      'label ' + variables.unknownLabels[0] + ': ' +
      (variables.unknownLabels[0] in ['seatgate.dev/subject', 'seatgate.dev/when-exhausted', 'seatgate.dev/group-by', 'seatgate.dev/or']
        ? 'Seatgate reads this as an annotation; move it to metadata.annotations'
        : 'Seatgate has no such label; ask for seats with pool.seatgate.dev/<pool>: "<seats>" or seatgate.dev/claim: <name>')
  - expression: variables.licensed || size(variables.labelsAsAnnotations) == 0
    messageExpression: >-
      'annotation ' + variables.labelsAsAnnotations[0] + ': Seatgate reads this as a label; move it to metadata.labels'
  # A label of "0" will do here, so that a template can turn its request off with one value.
  - expression: >-
      size(variables.requestOptions) == 0 ||
      variables.labels.exists(key, key == 'seatgate.dev/claim' || key.startsWith('pool.seatgate.dev/'))
    messageExpression: >-
      'annotation ' + variables.requestOptions[0] +
      ': the pod asks for no seats, so it would run uncounted; add the label pool.seatgate.dev/<pool>: "<seats>"'
  - expression: >-
      !variables.licensed ||
      object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == 'seatgate.dev/seat') &&
      'seatgate.dev/managed' in variables.labels && !('seatgate.dev/grant' in variables.annotations)
    reason: Forbidden
    message: >-
      a new licensed pod must have the scheduling gate seatgate.dev/seat and the label seatgate.dev/managed,
      and no annotation seatgate.dev/grant. Seatgate's webhook sees to that, unless another webhook adds the
      licence label after it: put the label on the pod or its template
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: seatgate-new-pods
spec:
  policyName: seatgate-new-pods
  validationActions: [Deny]
