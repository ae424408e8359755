# The policies run inside the API server, so they hold while the operator is down, and they see an
# object as it is after every mutating webhook.
#
# The API server converts the object once for a policy's match conditions, and three more times for
# the rest. So no two policies match the same request, and a request that is plainly in order fails
# the match condition. Each policy has a single one, since all are evaluated even if the first is false.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- bindings.yaml
- new_pods.yaml
- pod_edits.yaml
- workloads.yaml
