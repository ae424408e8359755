# As the manager of commit cee5528 stored them on Kubernetes 1.34.3, less managedFields. Do not edit.
# Two full pools, one of them with a report, and their holders and waiters.
apiVersion: seatgate.dev/v1
kind: SeatPool
metadata:
  creationTimestamp: "2027-01-04T18:31:13Z"
  generation: 1
  name: served
  resourceVersion: "255"
  uid: 8a6c56ac-daa0-40c7-bf2f-919f61c69476
spec:
  mode: Enforce
  podsPerSeat: 1
  queueing: Ordered
  seats: 5
  server:
    feature: served
    staleAfter: 1h
status:
  available: 0
  capacity: 4
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:13Z"
    message: The pool is counted, and grants seats.
    observedGeneration: 1
    reason: Serving
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-04T18:31:14Z"
    message: No seat is available.
    observedGeneration: 1
    reason: NoSeatsAvailable
    status: "True"
    type: Exhausted
  - lastTransitionTime: "2027-01-04T18:31:13Z"
    message: Use and allowances are within the capacity.
    observedGeneration: 1
    reason: WithinCapacity
    status: "False"
    type: Overcommitted
  - lastTransitionTime: "2027-01-04T18:31:13Z"
    message: Capacity does not drop within 30 days.
    observedGeneration: 1
    reason: CapacityStable
    status: "False"
    type: Expiring
  - lastTransitionTime: "2027-01-04T18:31:14Z"
    message: The licence server's report is fresh.
    observedGeneration: 1
    reason: ReportFresh
    status: "False"
    type: ReportStale
  ledger:
    holds: []
    stamp: 3uo0w51htdj8v2i4p3mk6bsaw
  observedGeneration: 1
  outside: 3
  used: 1
  waiting: 1
---
apiVersion: seatgate.dev/v1
kind: SeatPool
metadata:
  creationTimestamp: "2027-01-04T18:31:12Z"
  generation: 1
  name: solver
  resourceVersion: "239"
  uid: 08877adb-2e8a-4042-877f-c0271149293f
spec:
  mode: Enforce
  podsPerSeat: 1
  queueing: Ordered
  seats: 5
status:
  available: 0
  capacity: 5
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:12Z"
    message: The pool is counted, and grants seats.
    observedGeneration: 1
    reason: Serving
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-04T18:31:12Z"
    message: No seat is available.
    observedGeneration: 1
    reason: NoSeatsAvailable
    status: "True"
    type: Exhausted
  - lastTransitionTime: "2027-01-04T18:31:12Z"
    message: Use and allowances are within the capacity.
    observedGeneration: 1
    reason: WithinCapacity
    status: "False"
    type: Overcommitted
  - lastTransitionTime: "2027-01-04T18:31:12Z"
    message: Capacity does not drop within 30 days.
    observedGeneration: 1
    reason: CapacityStable
    status: "False"
    type: Expiring
  ledger:
    holds: []
    stamp: 5mbyfgewlg17bm91i00wn2v9
  observedGeneration: 1
  outside: 0
  used: 5
  waiting: 2
---
apiVersion: seatgate.dev/v1
kind: SeatReport
metadata:
  creationTimestamp: "2027-01-04T18:31:13Z"
  generation: 1
  name: served
  resourceVersion: "246"
  uid: ece82d83-f771-4047-ba9f-54ac0926060f
spec:
  issued: 4
  observedAt: "2027-01-04T18:31:13Z"
  outside: 3
---
apiVersion: seatgate.dev/v1
kind: SeatClaim
metadata:
  creationTimestamp: "2027-01-04T18:31:12Z"
  generation: 1
  name: a-granted
  namespace: upgrade
  resourceVersion: "228"
  uid: 60031917-2dee-4230-89e4-da9f007210d3
spec:
  pool: solver
  seats: 2
  subject: mesh
  whenExhausted: Wait
status:
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:12Z"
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
apiVersion: seatgate.dev/v1
kind: SeatClaim
metadata:
  annotations:
    seatgate.dev/renewed-at: "2027-01-04T18:31:12.42903682Z"
  creationTimestamp: "2027-01-04T18:31:12Z"
  generation: 1
  name: b-leased
  namespace: upgrade
  resourceVersion: "231"
  uid: 9bba7f4d-4c3d-4304-8135-06ec85d2c8ad
spec:
  leaseDuration: 168h
  pool: solver
  seats: 1
  whenExhausted: Wait
status:
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:12Z"
    message: It holds all the seats that it asks for.
    observedGeneration: 1
    reason: Granted
    status: "True"
    type: Ready
  granted:
  - pool: solver
    seats: 1
  observedGeneration: 1
  phase: Granted
  seats: 1
---
apiVersion: seatgate.dev/v1
kind: SeatClaim
metadata:
  creationTimestamp: "2027-01-04T18:31:12Z"
  generation: 1
  name: d-waiting
  namespace: upgrade
  resourceVersion: "237"
  uid: 07180759-c554-49e8-b88a-ccf811191f8e
spec:
  pool: solver
  seats: 2
  whenExhausted: Wait
status:
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:12Z"
    message: Pool solver has too few free seats. Holders must end, or the pool must
      grow.
    observedGeneration: 1
    reason: PoolExhausted
    status: "False"
    type: Ready
  observedGeneration: 1
  phase: Pending
  seats: 0
---
apiVersion: seatgate.dev/v1
kind: SeatClaim
metadata:
  creationTimestamp: "2027-01-04T18:31:14Z"
  generation: 1
  name: f-granted
  namespace: upgrade
  resourceVersion: "251"
  uid: 51d876aa-58ac-4421-a752-c4b3ce753302
spec:
  pool: served
  seats: 1
  whenExhausted: Wait
status:
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:14Z"
    message: It holds all the seats that it asks for.
    observedGeneration: 1
    reason: Granted
    status: "True"
    type: Ready
  granted:
  - pool: served
    seats: 1
  observedGeneration: 1
  phase: Granted
  seats: 1
---
apiVersion: seatgate.dev/v1
kind: SeatClaim
metadata:
  creationTimestamp: "2027-01-04T18:31:14Z"
  generation: 1
  name: g-waiting
  namespace: upgrade
  resourceVersion: "254"
  uid: 6eb002a4-33d1-4e48-b005-cae5bbd0a4f7
spec:
  pool: served
  seats: 1
  whenExhausted: Wait
status:
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:14Z"
    message: Pool served has too few free seats. Holders must end, or the pool must
      grow.
    observedGeneration: 1
    reason: PoolExhausted
    status: "False"
    type: Ready
  observedGeneration: 1
  phase: Pending
  seats: 0
---
apiVersion: v1
kind: Pod
metadata:
  annotations:
    seatgate.dev/grant: '{"seats":[{"pool":"solver","seats":2}],"at":"2027-01-04T18:31:12Z"}'
  creationTimestamp: "2027-01-04T18:31:12Z"
  generation: 2
  labels:
    pool.seatgate.dev/solver: "2"
    seatgate.dev/managed: "true"
  name: c-running
  namespace: upgrade
  resourceVersion: "235"
  uid: 886764e2-5fb7-43f5-b575-2000be68bcbe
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
    lastTransitionTime: "2027-01-04T18:31:12Z"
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
    seatgate.dev/waiting: 'PoolExhausted: Pool solver has too few free seats. Holders
      must end, or the pool must grow.'
  creationTimestamp: "2027-01-04T18:31:12Z"
  generation: 1
  labels:
    pool.seatgate.dev/solver: "1"
    seatgate.dev/managed: "true"
  name: e-waiting
  namespace: upgrade
  resourceVersion: "240"
  uid: 7109a6c4-73fd-4993-9155-c25aceeaca13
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
    lastTransitionTime: "2027-01-04T18:31:12Z"
    message: Scheduling is blocked due to non-empty scheduling gates
    reason: SchedulingGated
    status: "False"
    type: PodScheduled
  phase: Pending
  qosClass: BestEffort
