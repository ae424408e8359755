# Code generated from config/operator by `make chart`. DO NOT EDIT.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    app.kubernetes.io/name: seatgate
  name: seatgate-new-pods
spec:
  policyName: seatgate-new-pods
  validationActions:
  - Deny
