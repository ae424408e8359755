# Who a local manager runs as. Its rights are those of config/rbac/role.yaml, and no others.
apiVersion: v1
kind: Namespace
metadata: {name: seatgate-system}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: seatgate-manager, namespace: seatgate-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: seatgate-manager}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: seatgate-manager}
subjects:
- {kind: ServiceAccount, name: seatgate-manager, namespace: seatgate-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: seatgate-manager, namespace: seatgate-system}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: seatgate-manager}
subjects:
- {kind: ServiceAccount, name: seatgate-manager, namespace: seatgate-system}
