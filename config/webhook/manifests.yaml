---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: seatgate
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: seatgate-webhook
      namespace: seatgate-system
      path: /mutate-pod
  failurePolicy: Fail
  matchConditions:
  - expression: has(object.metadata.labels) && object.metadata.labels.exists(key,
      key == 'seatgate.dev/claim' || key.startsWith('pool.seatgate.dev/') && object.metadata.labels[key]
      != '0')
    name: licensed
  name: pods.seatgate.dev
  reinvocationPolicy: IfNeeded
  rules:
  - apiGroups:
    - ""
    apiVersions:
    - v1
    operations:
    - CREATE
    resources:
    - pods
  sideEffects: None
  timeoutSeconds: 10
