# Code generated from config/operator by `make chart`. DO NOT EDIT.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels:
    app.kubernetes.io/name: seatgate
  name: seatgate
spec:
  failurePolicy: Fail
  matchConditions:
  - expression: |-
      object.metadata.?labels != oldObject.metadata.?labels ? [object, oldObject].exists(pod, pod.metadata.?labels.orValue({}).exists(key, key.contains('seatgate.dev'))) : has(object.metadata.labels) &&

        object.metadata.labels.exists(key, key == 'seatgate.dev/claim' || key.startsWith('pool.seatgate.dev/') && object.metadata.labels[key] != '0') &&
        (oldObject.status.?phase.orValue('') in ['Succeeded', 'Failed'] ||
          (object.metadata.?annotations != oldObject.metadata.?annotations || object.spec.?schedulingGates != oldObject.spec.?schedulingGates) &&
          !authorizer.group('seatgate.dev').resource('seatpools').subresource('status').check('update').allowed())
    name: may-change-what-is-counted
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ""
      apiVersions:
      - v1
      operations:
      - UPDATE
      resources:
      - pods
      - pods/*
  validations:
  - expression: variables.licenceLabels.all(key, key in variables.oldLicenceLabels)
    message: a licence label cannot be added to a pod that exists, or changed from
      "0", since the pod is past the gate; create the pod with the label
    reason: Forbidden
  - expression: size(variables.unknownLabels) == 0
    messageExpression: |-
      'label ' + variables.unknownLabels[0] + ': ' + (variables.unknownLabels[0] in ['seatgate.dev/subject', 'seatgate.dev/when-exhausted', 'seatgate.dev/group-by', 'seatgate.dev/or']

        ? 'Seatgate reads this as an annotation; create the pod with it in metadata.annotations'
        : 'Seatgate has no such label; create the pod with pool.seatgate.dev/<pool>: "<seats>" or seatgate.dev/claim: <name>')
  - expression: '!variables.wasLicensed || variables.trusted || object.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == ''seatgate.dev/seat'') || !oldObject.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == ''seatgate.dev/seat'')'
    message: only Seatgate and administrators may lift the scheduling gate seatgate.dev/seat
    reason: Forbidden
  - expression: |-
      !variables.wasLicensed || variables.trusted || [[variables.labels, variables.oldLabels], [variables.oldLabels, variables.labels],

       [variables.annotations, variables.oldAnnotations], [variables.oldAnnotations, variables.annotations]].all(pair,
        pair[0].all(key, !(key.startsWith('seatgate.dev/') || key.startsWith('pool.seatgate.dev/')) || (key in pair[1] && pair[1][key] == pair[0][key])))
    message: only Seatgate and administrators may change the seatgate.dev labels and
      annotations of a licensed pod
    reason: Forbidden
  - expression: size(variables.licenceLabels) == 0 || 'seatgate.dev/managed' in variables.labels
      || !('seatgate.dev/managed' in variables.oldLabels)
    message: a licensed pod must keep the label seatgate.dev/managed, or its seats
      would not be counted
    reason: Forbidden
  - expression: '!variables.wasLicensed || request.?subResource.orValue('''') != ''status''
      || !(oldObject.status.?phase.orValue('''') in [''Succeeded'', ''Failed'']) ||
      object.status.?phase.orValue('''') in [''Succeeded'', ''Failed'']'
    message: a licensed pod that has ended has given back its seats, and cannot run
      again
    reason: Forbidden
  variables:
  - expression: object.metadata.?labels.orValue({})
    name: labels
  - expression: object.metadata.?annotations.orValue({})
    name: annotations
  - expression: oldObject.metadata.?labels.orValue({})
    name: oldLabels
  - expression: oldObject.metadata.?annotations.orValue({})
    name: oldAnnotations
  - expression: variables.labels.filter(key, key == 'seatgate.dev/claim' || key.startsWith('pool.seatgate.dev/')
      && variables.labels[key] != '0')
    name: licenceLabels
  - expression: variables.oldLabels.filter(key, key == 'seatgate.dev/claim' || key.startsWith('pool.seatgate.dev/')
      && variables.oldLabels[key] != '0')
    name: oldLicenceLabels
  - expression: size(variables.oldLicenceLabels) > 0
    name: wasLicensed
  - expression: |-
      variables.labels.filter(key, !(key in variables.oldLabels) && key.matches('^([^/]*[.])?seatgate[.]dev(/|$)') &&

        !key.startsWith('pool.seatgate.dev/') && !(key in ['seatgate.dev/claim', 'seatgate.dev/managed', 'seatgate.dev/group']))
    name: unknownLabels
  - expression: authorizer.group('seatgate.dev').resource('seatpools').subresource('status').check('update').allowed()
    name: trusted
