# Refuses a workload that has a licence label or annotation on itself and not on its pod template,
# where its pods would never get it.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: seatgate-workloads
spec:
  # This catches a slip and guards no seat, so an error in it must not stop a workload.
  failurePolicy: Ignore
  matchConstraints:
    # No subresources: status and scale, which are most of the writes, never reach CEL.
    resourceRules:
    - apiGroups: [apps]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [deployments, replicasets, statefulsets, daemonsets]
    - apiGroups: [batch]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [jobs, cronjobs]
    - apiGroups: [""]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [replicationcontrollers]
  matchConditions:
  # A controller copies from its own object, as a CronJob does to its Jobs. To refuse the copy would
  # stop an owner that is older than this policy.
  - name: mentions-seatgate-and-has-no-controller
    expression: >-
      [dyn(object), dyn(object).spec.?jobTemplate.orValue({})].exists(outer,
        outer.?metadata.?labels.orValue({}).exists(key, key.contains('seatgate.dev/')) ||
        outer.?metadata.?annotations.orValue({}).exists(key, key.startsWith('seatgate.dev/'))) &&
      !object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false))
  variables:
  - name: old
    expression: "oldObject == null ? dyn({}) : dyn(oldObject)"
  - name: template
    expression: dyn(object).spec.?jobTemplate.orValue(dyn(object)).?spec.?template.?metadata.orValue({})
  - name: oldTemplate
    expression: variables.old.?spec.?jobTemplate.orValue(variables.old).?spec.?template.?metadata.orValue({})
  - name: templatePath
    expression: "request.kind.kind == 'CronJob' ? 'spec.jobTemplate.spec.template' : 'spec.template'"
  # The wrong places, each as it is and as it was: the workload, and a CronJob's jobTemplate.
  - name: places
    expression: >-
      [{'now': dyn(object).metadata, 'before': variables.old.?metadata.orValue({})},
       {'now': dyn(object).spec.?jobTemplate.?metadata.orValue({}), 'before': variables.old.?spec.?jobTemplate.?metadata.orValue({})}]
  # For each place that has any, the keys that this write misplaces. One that was misplaced before is allowed.
  - name: labels
    expression: >-
      variables.places.map(place, place.now.?labels.orValue({}).filter(key,
        (key == 'seatgate.dev/claim' || key.startsWith('pool.seatgate.dev/')) &&
        !(key in variables.template.?labels.orValue({})) &&
        (!(key in place.before.?labels.orValue({})) || key in variables.oldTemplate.?labels.orValue({}))
      )).filter(keys, size(keys) > 0)
  - name: annotations
    expression: >-
      variables.places.map(place, place.now.?annotations.orValue({}).filter(key,
        key in ['seatgate.dev/subject', 'seatgate.dev/when-exhausted', 'seatgate.dev/group-by', 'seatgate.dev/or'] &&
        !(key in variables.template.?annotations.orValue({})) &&
        (!(key in place.before.?annotations.orValue({})) || key in variables.oldTemplate.?annotations.orValue({}))
      )).filter(keys, size(keys) > 0)
  validations:
  - expression: size(variables.labels) == 0
    messageExpression: >-
      'label ' + variables.labels[0][0] + ' is on the ' + request.kind.kind + ' and not on its pods, which would run uncounted; ' +
      'move it to ' + variables.templatePath + '.metadata.labels, or remove it'
  # Tools put common annotations on every workload, which does no harm to one that needs no licence.
  - expression: >-
      size(variables.annotations) == 0 ||
      !variables.template.?labels.orValue({}).exists(key, key == 'seatgate.dev/claim' || key.startsWith('pool.seatgate.dev/'))
    messageExpression: >-
      'annotation ' + variables.annotations[0][0] + ' is on the ' + request.kind.kind + ' and not on its pods, so it would have no effect; ' +
      'move it to ' + variables.templatePath + '.metadata.annotations, or remove it'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: seatgate-workloads
spec:
  policyName: seatgate-workloads
  validationActions: [Deny]
