# As the manager of commit cee5528 stored them on Kubernetes 1.34.3, less managedFields. Do not edit.
# Pods that run and wait on a claim, one that outlived its claim, and one whose claim is yet to be made.
apiVersion: seatgate.dev/v1
kind: SeatPool
metadata:
  creationTimestamp: "2027-01-04T18:31:23Z"
  generation: 1
  name: solver
  resourceVersion: "247"
  uid: f12c7bbc-a6ec-4011-baa3-390110b833d5
spec:
  mode: Enforce
  podsPerSeat: 1
  queueing: Ordered
  seats: 5
status:
  available: 1
  capacity: 5
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:23Z"
    message: The pool is counted, and grants seats.
    observedGeneration: 1
    reason: Serving
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-04T18:31:23Z"
    message: Seats are available.
    observedGeneration: 1
    reason: SeatsAvailable
    status: "False"
    type: Exhausted
  - lastTransitionTime: "2027-01-04T18:31:23Z"
    message: Use and allowances are within the capacity.
    observedGeneration: 1
    reason: WithinCapacity
    status: "False"
    type: Overcommitted
  - lastTransitionTime: "2027-01-04T18:31:23Z"
    message: Capacity does not drop within 30 days.
    observedGeneration: 1
    reason: CapacityStable
    status: "False"
    type: Expiring
  ledger:
    holds: []
    stamp: 1v61tt2z5tkvb2upaq41kbw6s7
  observedGeneration: 1
  outside: 0
  used: 4
  waiting: 0
---
apiVersion: seatgate.dev/v1
kind: SeatClaim
metadata:
  creationTimestamp: "2027-01-04T18:31:23Z"
  generation: 1
  name: team
  namespace: upgrade
  resourceVersion: "228"
  uid: 20fb44f7-5abf-497b-a4c5-2d57a2bf2a34
spec:
  pool: solver
  seats: 2
  whenExhausted: Wait
status:
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:23Z"
    message: It holds all the seats that it asks for.
    observedGeneration: 1
    reason: Granted
    status: "True"
    type: Ready
  granted:
  - pool: solver
    seats: 2
  observedGeneration: 1
  phase: Granted
  seats: 2
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    seatgate.dev/grant: '{"seats":[{"pool":"solver","seats":2}],"at":"2027-01-04T18:31:24Z"}'
  creationTimestamp: "2027-01-04T18:31:24Z"
  generation: 2
  labels:
    seatgate.dev/claim: deleted
    seatgate.dev/managed: "true"
  name: deleted-1
  namespace: upgrade
  resourceVersion: "244"
  uid: cce5a0c7-5852-48e8-a76f-e1a8e266979f
spec:
  containers:
  - image: solver
    imagePullPolicy: Always
    name: main
    resources: {}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Never
  schedulerName: default-scheduler
  securityContext: {}
  terminationGracePeriodSeconds: 30
  tolerations:
  - effect: NoExecute
    key: node.kubernetes.io/not-ready
    operator: Exists
    tolerationSeconds: 300
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    operator: Exists
    tolerationSeconds: 300
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: "2027-01-04T18:31:24Z"
    message: Scheduling is blocked due to non-empty scheduling gates
    reason: SchedulingGated
    status: "False"
    type: PodScheduled
  phase: Pending
  qosClass: BestEffort
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    seatgate.dev/waiting: 'ClaimNotFound: There is no SeatClaim later in this namespace.
      Create it.'
  creationTimestamp: "2027-01-04T18:31:24Z"
  generation: 1
  labels:
    seatgate.dev/claim: later
    seatgate.dev/managed: "true"
  name: later-1
  namespace: upgrade
  resourceVersion: "248"
  uid: 64d1d53c-946e-4b1e-bfa6-69412216a823
spec:
  containers:
  - image: solver
    imagePullPolicy: Always
    name: main
    resources: {}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Never
  schedulerName: default-scheduler
  schedulingGates:
  - name: seatgate.dev/seat
  securityContext: {}
  terminationGracePeriodSeconds: 30
  tolerations:
  - effect: NoExecute
    key: node.kubernetes.io/not-ready
    operator: Exists
    tolerationSeconds: 300
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    operator: Exists
    tolerationSeconds: 300
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: "2027-01-04T18:31:24Z"
    message: Scheduling is blocked due to non-empty scheduling gates
    reason: SchedulingGated
    status: "False"
    type: PodScheduled
  phase: Pending
  qosClass: BestEffort
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    seatgate.dev/grant: '{"seats":[{"pool":"solver","seats":2}],"at":"2027-01-04T18:31:23Z"}'
  creationTimestamp: "2027-01-04T18:31:23Z"
  generation: 2
  labels:
    seatgate.dev/claim: team
    seatgate.dev/managed: "true"
  name: team-1
  namespace: upgrade
  resourceVersion: "231"
  uid: adfb7555-d81f-491d-8b04-37a5e52c3b67
spec:
  containers:
  - image: solver
    imagePullPolicy: Always
    name: main
    resources: {}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Never
  schedulerName: default-scheduler
  securityContext: {}
  terminationGracePeriodSeconds: 30
  tolerations:
  - effect: NoExecute
    key: node.kubernetes.io/not-ready
    operator: Exists
    tolerationSeconds: 300
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    operator: Exists
    tolerationSeconds: 300
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: "2027-01-04T18:31:23Z"
    message: Scheduling is blocked due to non-empty scheduling gates
    reason: SchedulingGated
    status: "False"
    type: PodScheduled
  phase: Pending
  qosClass: BestEffort
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    seatgate.dev/grant: '{"seats":[{"pool":"solver","seats":2}],"at":"2027-01-04T18:31:23Z"}'
  creationTimestamp: "2027-01-04T18:31:23Z"
  generation: 2
  labels:
    seatgate.dev/claim: team
    seatgate.dev/managed: "true"
  name: team-2
  namespace: upgrade
  resourceVersion: "234"
  uid: 3c30e429-c948-4e1e-8a4d-fdf8e61fdf9c
spec:
  containers:
  - image: solver
    imagePullPolicy: Always
    name: main
    resources: {}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Never
  schedulerName: default-scheduler
  securityContext: {}
  terminationGracePeriodSeconds: 30
  tolerations:
  - effect: NoExecute
    key: node.kubernetes.io/not-ready
    operator: Exists
    tolerationSeconds: 300
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    operator: Exists
    tolerationSeconds: 300
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: "2027-01-04T18:31:23Z"
    message: Scheduling is blocked due to non-empty scheduling gates
    reason: SchedulingGated
    status: "False"
    type: PodScheduled
  phase: Pending
  qosClass: BestEffort
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    seatgate.dev/waiting: 'ClaimFull: SeatClaim team runs as many pods as its seats
      allow. One must end, or the claim must grow.'
  creationTimestamp: "2027-01-04T18:31:23Z"
  generation: 1
  labels:
    seatgate.dev/claim: team
    seatgate.dev/managed: "true"
  name: team-3
  namespace: upgrade
  resourceVersion: "237"
  uid: d70687a3-4bd4-4912-a1ac-c43d119c52c6
spec:
  containers:
  - image: solver
    imagePullPolicy: Always
    name: main
    resources: {}
    terminationMessagePath: /dev/termination-log
    terminationMessagePolicy: File
  dnsPolicy: ClusterFirst
  enableServiceLinks: true
  preemptionPolicy: PreemptLowerPriority
  priority: 0
  restartPolicy: Never
  schedulerName: default-scheduler
  schedulingGates:
  - name: seatgate.dev/seat
  securityContext: {}
  terminationGracePeriodSeconds: 30
  tolerations:
  - effect: NoExecute
    key: node.kubernetes.io/not-ready
    operator: Exists
    tolerationSeconds: 300
  - effect: NoExecute
    key: node.kubernetes.io/unreachable
    operator: Exists
    tolerationSeconds: 300
status:
  conditions:
  - lastProbeTime: null
    lastTransitionTime: "2027-01-04T18:31:23Z"
    message: Scheduling is blocked due to non-empty scheduling gates
    reason: SchedulingGated
    status: "False"
    type: PodScheduled
  phase: Pending
  qosClass: BestEffort
