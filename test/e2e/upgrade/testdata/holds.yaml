# As the manager of commit cee5528 stored them on Kubernetes 1.34.3, less managedFields. Do not edit.
# The manager was killed with grants in flight. Pool solver has four holds, of which one is published.
# The hold of f-half-held reached pool stored and not pool missed.
apiVersion: seatgate.dev/v1
kind: SeatPool
metadata:
  creationTimestamp: "2027-01-04T18:31:01Z"
  generation: 1
  name: missed
  resourceVersion: "236"
  uid: 03d90beb-e2b4-4731-af3d-3d856c2e92cf
spec:
  mode: Enforce
  podsPerSeat: 1
  queueing: Ordered
  seats: 16
status:
  available: 16
  capacity: 16
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:01Z"
    message: The pool is counted, and grants seats.
    observedGeneration: 1
    reason: Serving
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-04T18:31:01Z"
    message: Seats are available.
    observedGeneration: 1
    reason: SeatsAvailable
    status: "False"
    type: Exhausted
  - lastTransitionTime: "2027-01-04T18:31:01Z"
    message: Use and allowances are within the capacity.
    observedGeneration: 1
    reason: WithinCapacity
    status: "False"
    type: Overcommitted
  - lastTransitionTime: "2027-01-04T18:31:01Z"
    message: Capacity does not drop within 30 days.
    observedGeneration: 1
    reason: CapacityStable
    status: "False"
    type: Expiring
  ledger:
    holds: []
    stamp: 1ln5d16pq6t9j1wlhup7g261lw
  observedGeneration: 1
  outside: 0
  used: 0
  waiting: 0
---
apiVersion: seatgate.dev/v1
kind: SeatPool
metadata:
  creationTimestamp: "2027-01-04T18:31:01Z"
  generation: 3
  name: solver
  resourceVersion: "253"
  uid: ccd3b3d2-969a-4528-a6dd-556ad82afad8
spec:
  mode: Enforce
  podsPerSeat: 1
  queueing: Ordered
  seats: 4
status:
  available: 0
  capacity: 4
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:01Z"
    message: The pool is counted, and grants seats.
    observedGeneration: 3
    reason: Serving
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-04T18:31:04Z"
    message: No seat is available.
    observedGeneration: 3
    reason: NoSeatsAvailable
    status: "True"
    type: Exhausted
  - lastTransitionTime: "2027-01-04T18:31:01Z"
    message: Use and allowances are within the capacity.
    observedGeneration: 3
    reason: WithinCapacity
    status: "False"
    type: Overcommitted
  - lastTransitionTime: "2027-01-04T18:31:01Z"
    message: Capacity does not drop within 30 days.
    observedGeneration: 3
    reason: CapacityStable
    status: "False"
    type: Expiring
  ledger:
    holds:
    - kind: SeatClaim
      name: a-published
      namespace: upgrade
      resourceVersion: "240"
      seats:
      - pool: solver
        seats: 1
      uid: 5e7aa959-ee35-49e5-899a-76027b79474d
    - kind: SeatClaim
      name: b-held
      namespace: upgrade
      resourceVersion: "241"
      seats:
      - pool: solver
        seats: 1
      uid: dd7ca9df-ff9a-47f4-9fa3-e2cfcccb498b
    - kind: Pod
      name: c-held
      namespace: upgrade
      resourceVersion: "244"
      seats:
      - pool: solver
        seats: 1
      uid: ac298f46-aca5-4aaf-99c2-be2355526d5a
    - claim: team
      kind: Pod
      name: d-held
      namespace: upgrade
      resourceVersion: "247"
      seats:
      - pool: solver
        seats: 1
      uid: 2c27d30f-ccd4-4c27-9dd6-9fd1f906249d
    stamp: 10f7b1ghtw2n71j4c0yohyluqf
  observedGeneration: 3
  outside: 0
  used: 4
  waiting: 1
---
apiVersion: seatgate.dev/v1
kind: SeatPool
metadata:
  creationTimestamp: "2027-01-04T18:31:01Z"
  generation: 1
  name: stored
  resourceVersion: "260"
  uid: b42e4b56-ba1c-4319-b6f0-200a02aa3d10
spec:
  mode: Enforce
  podsPerSeat: 1
  queueing: Ordered
  seats: 2
status:
  available: 1
  capacity: 2
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:01Z"
    message: The pool is counted, and grants seats.
    observedGeneration: 1
    reason: Serving
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-04T18:31:01Z"
    message: Seats are available.
    observedGeneration: 1
    reason: SeatsAvailable
    status: "False"
    type: Exhausted
  - lastTransitionTime: "2027-01-04T18:31:01Z"
    message: Use and allowances are within the capacity.
    observedGeneration: 1
    reason: WithinCapacity
    status: "False"
    type: Overcommitted
  - lastTransitionTime: "2027-01-04T18:31:01Z"
    message: Capacity does not drop within 30 days.
    observedGeneration: 1
    reason: CapacityStable
    status: "False"
    type: Expiring
  ledger:
    holds:
    - kind: SeatClaim
      name: f-half-held
      namespace: upgrade
      resourceVersion: "259"
      seats:
      - pool: stored
        seats: 1
      - pool: missed
        seats: 16
      uid: db792a1d-188f-4b12-b9e7-02e93c3dcf50
    stamp: c4orbdf0m8ch3q1o1co069aud
  observedGeneration: 1
  outside: 0
  used: 1
  waiting: 0
---
apiVersion: seatgate.dev/v1
kind: SeatClaim
metadata:
  creationTimestamp: "2027-01-04T18:31:01Z"
  generation: 1
  name: a-published
  namespace: upgrade
  resourceVersion: "256"
  uid: 5e7aa959-ee35-49e5-899a-76027b79474d
spec:
  pool: solver
  seats: 1
  whenExhausted: Wait
status:
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:04Z"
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
  creationTimestamp: "2027-01-04T18:31:01Z"
  generation: 1
  name: b-held
  namespace: upgrade
  resourceVersion: "241"
  uid: dd7ca9df-ff9a-47f4-9fa3-e2cfcccb498b
spec:
  pool: solver
  seats: 1
  whenExhausted: Wait
status:
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:01Z"
    message: Pool solver is paused. Set its mode to Enforce to resume grants.
    observedGeneration: 1
    reason: PoolPaused
    status: "False"
    type: Ready
  observedGeneration: 1
  phase: Pending
  seats: 0
---
apiVersion: seatgate.dev/v1
kind: SeatClaim
metadata:
  creationTimestamp: "2027-01-04T18:31:03Z"
  generation: 1
  name: e-waiting
  namespace: upgrade
  resourceVersion: "254"
  uid: af5caa75-ed77-4fe2-abd8-976439c6068d
spec:
  pool: solver
  seats: 1
  whenExhausted: Wait
status:
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:03Z"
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
  creationTimestamp: "2027-01-04T18:31:04Z"
  generation: 1
  name: f-half-held
  namespace: upgrade
  resourceVersion: "259"
  uid: db792a1d-188f-4b12-b9e7-02e93c3dcf50
spec:
  pool: stored
  seats: 1
  whenExhausted: Wait
  with:
  - pool: missed
    seats: 16
status:
  observedGeneration: -1
  phase: Pending
---
apiVersion: seatgate.dev/v1
kind: SeatClaim
metadata:
  creationTimestamp: "2027-01-04T18:31:01Z"
  generation: 1
  name: team
  namespace: upgrade
  resourceVersion: "228"
  uid: 4c0526cd-907b-4ac7-9d45-8cb9ccbe17ea
spec:
  pool: solver
  seats: 1
  whenExhausted: Wait
status:
  conditions:
  - lastTransitionTime: "2027-01-04T18:31:01Z"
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
apiVersion: v1
kind: Pod
metadata:
  annotations:
    seatgate.dev/waiting: 'PoolPaused: Pool solver is paused. Set its mode to Enforce
      to resume grants.'
  creationTimestamp: "2027-01-04T18:31:01Z"
  generation: 1
  labels:
    pool.seatgate.dev/solver: "1"
    seatgate.dev/managed: "true"
  name: c-held
  namespace: upgrade
  resourceVersion: "244"
  uid: ac298f46-aca5-4aaf-99c2-be2355526d5a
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
    lastTransitionTime: "2027-01-04T18:31:01Z"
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
    seatgate.dev/waiting: 'PoolPaused: Pool solver is paused. Set its mode to Enforce
      to resume grants.'
  creationTimestamp: "2027-01-04T18:31:02Z"
  generation: 1
  labels:
    seatgate.dev/claim: team
    seatgate.dev/managed: "true"
  name: d-held
  namespace: upgrade
  resourceVersion: "247"
  uid: 2c27d30f-ccd4-4c27-9dd6-9fd1f906249d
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
    lastTransitionTime: "2027-01-04T18:31:02Z"
    message: Scheduling is blocked due to non-empty scheduling gates
    reason: SchedulingGated
    status: "False"
    type: PodScheduled
  phase: Pending
  qosClass: BestEffort
