# Code generated from config/operator by `make chart`. DO NOT EDIT.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    app.kubernetes.io/name: seatgate
  name: seatgate-workloads
spec:
  failurePolicy: Ignore
  matchConditions:
  - expression: |-
      [dyn(object), dyn(object).spec.?jobTemplate.orValue({})].exists(outer,

        outer.?metadata.?labels.orValue({}).exists(key, key.contains('seatgate.dev/')) ||
        outer.?metadata.?annotations.orValue({}).exists(key, key.startsWith('seatgate.dev/'))) &&
      !object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false))
    name: mentions-seatgate-and-has-no-controller
  matchConstraints:
    resourceRules:
    - apiGroups:
      - apps
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - deployments
      - replicasets
      - statefulsets
      - daemonsets
    - apiGroups:
      - batch
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - jobs
      - cronjobs
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - CREATE
      - UPDATE
      resources:
      - replicationcontrollers
  validations:
  - expression: size(variables.labels) == 0
    messageExpression: '''label '' + variables.labels[0][0] + '' is on the '' + request.kind.kind
      + '' and not on its pods, which would run uncounted; '' + ''move it to '' +
      variables.templatePath + ''.metadata.labels, or remove it'''
  - expression: size(variables.annotations) == 0 || !variables.template.?labels.orValue({}).exists(key,
      key == 'seatgate.dev/claim' || key.startsWith('pool.seatgate.dev/'))
    messageExpression: '''annotation '' + variables.annotations[0][0] + '' is on the
      '' + request.kind.kind + '' and not on its pods, so it would have no effect;
      '' + ''move it to '' + variables.templatePath + ''.metadata.annotations, or
      remove it'''
  variables:
  - expression: 'oldObject == null ? dyn({}) : dyn(oldObject)'
    name: old
  - expression: dyn(object).spec.?jobTemplate.orValue(dyn(object)).?spec.?template.?metadata.orValue({})
    name: template
  - expression: variables.old.?spec.?jobTemplate.orValue(variables.old).?spec.?template.?metadata.orValue({})
    name: oldTemplate
  - expression: 'request.kind.kind == ''CronJob'' ? ''spec.jobTemplate.spec.template''
      : ''spec.template'''
    name: templatePath
  - expression: |-
      [{'now': dyn(object).metadata, 'before': variables.old.?metadata.orValue({})},

       {'now': dyn(object).spec.?jobTemplate.?metadata.orValue({}), 'before': variables.old.?spec.?jobTemplate.?metadata.orValue({})}]
    name: places
  - expression: |-
      variables.places.map(place, place.now.?labels.orValue({}).filter(key,

        (key == 'seatgate.dev/claim' || key.startsWith('pool.seatgate.dev/')) &&
        !(key in variables.template.?labels.orValue({})) &&
        (!(key in place.before.?labels.orValue({})) || key in variables.oldTemplate.?labels.orValue({}))
      )).filter(keys, size(keys) > 0)
    name: labels
  - expression: |-
      variables.places.map(place, place.now.?annotations.orValue({}).filter(key,

        key in ['seatgate.dev/subject', 'seatgate.dev/when-exhausted', 'seatgate.dev/group-by', 'seatgate.dev/or'] &&
        !(key in variables.template.?annotations.orValue({})) &&
        (!(key in place.before.?annotations.orValue({})) || key in variables.oldTemplate.?annotations.orValue({}))
      )).filter(keys, size(keys) > 0)
    name: annotations
