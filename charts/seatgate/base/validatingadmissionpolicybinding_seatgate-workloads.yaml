# Code generated from config/operator by `make chart`. DO NOT EDIT.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels:
    app.kubernetes.io/name: seatgate
  name: seatgate-workloads
spec:
  policyName: seatgate-workloads
  validationActions:
  - Deny
