# As the manager of commit cee5528 stored them on Kubernetes 1.34.3, less managedFields. Do not edit.
# A claim that waits to grow, two that shrank as far as their pods allowed, and one whose shrink was
# cut short after the first pod's mark.
apiVersion: seatgate.dev/v1
kind: SeatPool
metadata:
  creationTimestamp: "2027-01-04T18:31:34Z"
  generation: 1
  name: growing
  resourceVersion: "234"
  uid: b5c60234-fa94-4281-97f6-6b5168794b0f
spec:
  mode: Enforce
  podsPerSeat: 1
  queueing: Ordered
  seats: 4
status:
  available: 1
  capacity: 4
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:34Z"
    message: The pool is counted, and grants seats.
    observedGeneration: 1
    reason: Serving
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-04T18:31:35Z"
    message: Seats are available, but too few that a waiting request may have.
    observedGeneration: 1
    reason: TooFewSeats
    status: "True"
    type: Exhausted
  - lastTransitionTime: "2027-01-04T18:31:34Z"
    message: Use and allowances are within the capacity.
    observedGeneration: 1
    reason: WithinCapacity
    status: "False"
    type: Overcommitted
  - lastTransitionTime: "2027-01-04T18:31:34Z"
    message: Capacity does not drop within 30 days.
    observedGeneration: 1
    reason: CapacityStable
    status: "False"
    type: Expiring
  ledger:
    holds: []
    stamp: 1ywu669295tis3543kootdohjf
  observedGeneration: 1
  outside: 0
  used: 3
  waiting: 1
---
apiVersion: seatgate.dev/v1
kind: SeatPool
metadata:
  creationTimestamp: "2027-01-04T18:31:36Z"
  generation: 1
  name: hpc
  resourceVersion: "289"
  uid: 7593c249-130b-4e6f-bdda-623163c1adb9
spec:
  mode: Enforce
  podsPerSeat: 1
  queueing: Ordered
  seats: 32
status:
  available: 16
  capacity: 32
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:36Z"
    message: The pool is counted, and grants seats.
    observedGeneration: 1
    reason: Serving
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-04T18:31:37Z"
    message: Seats are available.
    observedGeneration: 1
    reason: SeatsAvailable
    status: "False"
    type: Exhausted
  - lastTransitionTime: "2027-01-04T18:31:36Z"
    message: Use and allowances are within the capacity.
    observedGeneration: 1
    reason: WithinCapacity
    status: "False"
    type: Overcommitted
  - lastTransitionTime: "2027-01-04T18:31:36Z"
    message: Capacity does not drop within 30 days.
    observedGeneration: 1
    reason: CapacityStable
    status: "False"
    type: Expiring
  ledger:
    holds: []
    stamp: 3ju9pad8li5ns1ydlrlrpvhgwz
  observedGeneration: 1
  outside: 0
  used: 16
  waiting: 0
---
apiVersion: seatgate.dev/v1
kind: SeatPool
metadata:
  creationTimestamp: "2027-01-04T18:31:37Z"
  generation: 1
  name: shrinking
  resourceVersion: "307"
  uid: 902f2691-06aa-4ec2-9653-73dbe268f0d0
spec:
  mode: Enforce
  podsPerSeat: 1
  queueing: Ordered
  seats: 4
status:
  available: 0
  capacity: 4
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:37Z"
    message: The pool is counted, and grants seats.
    observedGeneration: 1
    reason: Serving
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-04T18:31:37Z"
    message: No seat is available.
    observedGeneration: 1
    reason: NoSeatsAvailable
    status: "True"
    type: Exhausted
  - lastTransitionTime: "2027-01-04T18:31:37Z"
    message: Use and allowances are within the capacity.
    observedGeneration: 1
    reason: WithinCapacity
    status: "False"
    type: Overcommitted
  - lastTransitionTime: "2027-01-04T18:31:37Z"
    message: Capacity does not drop within 30 days.
    observedGeneration: 1
    reason: CapacityStable
    status: "False"
    type: Expiring
  ledger:
    holds: []
    stamp: 1z1paym4m24qreospj75pwu80
  observedGeneration: 1
  outside: 0
  used: 4
  waiting: 0
---
apiVersion: seatgate.dev/v1
kind: SeatPool
metadata:
  creationTimestamp: "2027-01-04T18:31:35Z"
  generation: 1
  name: shrunk
  resourceVersion: "259"
  uid: 8f838f46-7a88-45d1-b2d3-a70ac1bc10c8
spec:
  mode: Enforce
  podsPerSeat: 1
  queueing: Ordered
  seats: 4
status:
  available: 1
  capacity: 4
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:35Z"
    message: The pool is counted, and grants seats.
    observedGeneration: 1
    reason: Serving
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-04T18:31:36Z"
    message: Seats are available.
    observedGeneration: 1
    reason: SeatsAvailable
    status: "False"
    type: Exhausted
  - lastTransitionTime: "2027-01-04T18:31:35Z"
    message: Use and allowances are within the capacity.
    observedGeneration: 1
    reason: WithinCapacity
    status: "False"
    type: Overcommitted
  - lastTransitionTime: "2027-01-04T18:31:35Z"
    message: Capacity does not drop within 30 days.
    observedGeneration: 1
    reason: CapacityStable
    status: "False"
    type: Expiring
  ledger:
    holds: []
    stamp: 2djs6v8lsq0il3cokoqrkpdac2
  observedGeneration: 1
  outside: 0
  used: 3
  waiting: 0
---
apiVersion: seatgate.dev/v1
kind: SeatPool
metadata:
  creationTimestamp: "2027-01-04T18:31:36Z"
  generation: 1
  name: solver
  resourceVersion: "287"
  uid: 9dbb07b6-b5c9-43c4-99a9-1955fcf195bd
spec:
  mode: Enforce
  podsPerSeat: 1
  queueing: Ordered
  seats: 2
status:
  available: 0
  capacity: 2
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:36Z"
    message: The pool is counted, and grants seats.
    observedGeneration: 1
    reason: Serving
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-04T18:31:36Z"
    message: No seat is available.
    observedGeneration: 1
    reason: NoSeatsAvailable
    status: "True"
    type: Exhausted
  - lastTransitionTime: "2027-01-04T18:31:36Z"
    message: Use and allowances are within the capacity.
    observedGeneration: 1
    reason: WithinCapacity
    status: "False"
    type: Overcommitted
  - lastTransitionTime: "2027-01-04T18:31:36Z"
    message: Capacity does not drop within 30 days.
    observedGeneration: 1
    reason: CapacityStable
    status: "False"
    type: Expiring
  ledger:
    holds: []
    stamp: 1yulvy528ogxt1tssayip6jac2
  observedGeneration: 1
  outside: 0
  used: 2
  waiting: 0
---
apiVersion: seatgate.dev/v1
kind: SeatClaim
metadata:
  creationTimestamp: "2027-01-04T18:31:34Z"
  generation: 2
  name: growing
  namespace: upgrade
  resourceVersion: "233"
  uid: a4810167-6b2c-4bab-9fef-fa0974e12e6c
spec:
  pool: growing
  seats: 3
  whenExhausted: Wait
status:
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:35Z"
    message: Pool growing has too few free seats. Holders must end, or the pool must
      grow.
    observedGeneration: 2
    reason: PoolExhausted
    status: "False"
    type: Ready
  granted:
  - pool: growing
    seats: 1
  observedGeneration: 2
  phase: Granted
  seats: 1
---
apiVersion: seatgate.dev/v1
kind: SeatClaim
metadata:
  creationTimestamp: "2027-01-04T18:31:36Z"
  generation: 2
  name: halved
  namespace: upgrade
  resourceVersion: "288"
  uid: 75740122-f374-44b1-993f-28304df8d601
spec:
  pool: solver
  seats: 1
  whenExhausted: Wait
  with:
  - pool: hpc
    seats: 16
status:
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:36Z"
    message: It holds more seats than it asks for. They are freed as its pods end.
    observedGeneration: 2
    reason: Granted
    status: "True"
    type: Ready
  granted:
  - pool: solver
    seats: 2
  - pool: hpc
    seats: 16
  observedGeneration: 2
  phase: Granted
  seats: 2
---
apiVersion: seatgate.dev/v1
kind: SeatClaim
metadata:
  creationTimestamp: "2027-01-04T18:31:35Z"
  generation: 1
  name: neighbour
  namespace: upgrade
  resourceVersion: "231"
  uid: 07b5a7e9-0139-46f5-925d-d7d65e437e7f
spec:
  pool: growing
  seats: 2
  whenExhausted: Wait
status:
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:35Z"
    message: It holds all the seats that it asks for.
    observedGeneration: 1
    reason: Granted
    status: "True"
    type: Ready
  granted:
  - pool: growing
    seats: 2
  observedGeneration: 1
  phase: Granted
  seats: 2
---
apiVersion: seatgate.dev/v1
kind: SeatClaim
metadata:
  creationTimestamp: "2027-01-04T18:31:37Z"
  generation: 2
  name: shrinking
  namespace: upgrade
  resourceVersion: "306"
  uid: ada54474-9227-4998-9cfd-70f4ed26e47e
spec:
  pool: shrinking
  seats: 1
  whenExhausted: Wait
status:
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:37Z"
    message: It holds all the seats that it asks for.
    observedGeneration: 1
    reason: Granted
    status: "True"
    type: Ready
  granted:
  - pool: shrinking
    seats: 4
  observedGeneration: 1
  phase: Granted
  seats: 4
---
apiVersion: seatgate.dev/v1
kind: SeatClaim
metadata:
  creationTimestamp: "2027-01-04T18:31:35Z"
  generation: 2
  name: shrunk
  namespace: upgrade
  resourceVersion: "258"
  uid: 58d3a491-c345-4fb5-bcc7-15494547ad0c
spec:
  pool: shrunk
  seats: 1
  whenExhausted: Wait
status:
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:35Z"
    message: It holds more seats than it asks for. They are freed as its pods end.
    observedGeneration: 2
    reason: Granted
    status: "True"
    type: Ready
  granted:
  - pool: shrunk
    seats: 3
  observedGeneration: 2
  phase: Granted
  seats: 3
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    seatgate.dev/grant: '{"seats":[{"pool":"hpc","seats":16},{"pool":"solver","seats":2}],"at":"2027-01-04T18:31:36Z"}'
  creationTimestamp: "2027-01-04T18:31:36Z"
  generation: 2
  labels:
    seatgate.dev/claim: halved
    seatgate.dev/managed: "true"
  name: halved-1
  namespace: upgrade
  resourceVersion: "285"
  uid: df133a08-7b07-4586-bb6f-795b08f20158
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
    lastTransitionTime: "2027-01-04T18:31:36Z"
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
    seatgate.dev/grant: '{"seats":[{"pool":"hpc","seats":16},{"pool":"solver","seats":2}],"at":"2027-01-04T18:31:36Z"}'
  creationTimestamp: "2027-01-04T18:31:36Z"
  generation: 2
  labels:
    seatgate.dev/claim: halved
    seatgate.dev/managed: "true"
  name: halved-2
  namespace: upgrade
  resourceVersion: "284"
  uid: 3edb16ae-52b5-4940-90bd-95bb1b7e4eeb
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
    lastTransitionTime: "2027-01-04T18:31:36Z"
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
    seatgate.dev/grant: '{"seats":[{"pool":"shrinking","seats":2}],"at":"2027-01-04T18:31:37Z"}'
  creationTimestamp: "2027-01-04T18:31:37Z"
  generation: 2
  labels:
    seatgate.dev/claim: shrinking
    seatgate.dev/managed: "true"
  name: shrinking-1
  namespace: upgrade
  resourceVersion: "308"
  uid: 5fe5653c-4e6a-4b8c-899f-d43ce727efc6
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
    lastTransitionTime: "2027-01-04T18:31:37Z"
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
    seatgate.dev/grant: '{"seats":[{"pool":"shrinking","seats":4}],"at":"2027-01-04T18:31:37Z"}'
  creationTimestamp: "2027-01-04T18:31:37Z"
  generation: 2
  labels:
    seatgate.dev/claim: shrinking
    seatgate.dev/managed: "true"
  name: shrinking-2
  namespace: upgrade
  resourceVersion: "303"
  uid: 74b04fa0-0867-4be2-a301-8bbaca67021a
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
    lastTransitionTime: "2027-01-04T18:31:37Z"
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
    seatgate.dev/grant: '{"seats":[{"pool":"shrunk","seats":3}],"at":"2027-01-04T18:31:35Z"}'
  creationTimestamp: "2027-01-04T18:31:35Z"
  generation: 2
  labels:
    seatgate.dev/claim: shrunk
    seatgate.dev/managed: "true"
  name: shrunk-1
  namespace: upgrade
  resourceVersion: "255"
  uid: f88b0232-1553-436e-b651-4ead07f7d089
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
    lastTransitionTime: "2027-01-04T18:31:35Z"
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
    seatgate.dev/grant: '{"seats":[{"pool":"shrunk","seats":3}],"at":"2027-01-04T18:31:35Z"}'
  creationTimestamp: "2027-01-04T18:31:35Z"
  generation: 2
  labels:
    seatgate.dev/claim: shrunk
    seatgate.dev/managed: "true"
  name: shrunk-2
  namespace: upgrade
  resourceVersion: "256"
  uid: 5ca73b42-fbce-4603-b84b-98d6d94142c2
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
    lastTransitionTime: "2027-01-04T18:31:35Z"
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
    seatgate.dev/grant: '{"seats":[{"pool":"shrunk","seats":3}],"at":"2027-01-04T18:31:35Z"}'
  creationTimestamp: "2027-01-04T18:31:35Z"
  generation: 2
  labels:
    seatgate.dev/claim: shrunk
    seatgate.dev/managed: "true"
  name: shrunk-3
  namespace: upgrade
  resourceVersion: "254"
  uid: 805def5d-ea3f-471d-a9ea-86141fc4726c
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
    lastTransitionTime: "2027-01-04T18:31:35Z"
    message: Scheduling is blocked due to non-empty scheduling gates
    reason: SchedulingGated
    status: "False"
    type: PodScheduled
  phase: Pending
  qosClass: BestEffort
