# Code generated from config/crd by `make chart`. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    app.kubernetes.io/name: seatgate
  name: seatclaims.seatgate.dev
spec:
  group: seatgate.dev
  names:
    categories:
    - seats
    kind: SeatClaim
    listKind: SeatClaimList
    plural: seatclaims
    shortNames:
    - scl
    - claim
    - claims
    singular: seatclaim
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.pool
      name: Pool
      type: string
    - jsonPath: .spec.seats
      name: Seats
      type: integer
    - jsonPath: .status.seats
      name: Granted
      type: integer
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .spec.subject
      name: Subject
      priority: 1
      type: string
    - jsonPath: .spec.machine
      name: Machine
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: SeatClaim asks for seats, and holds them from its grant until
          it is deleted or its lease ends.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: spec is what the claim asks for.
            properties:
              leaseDuration:
                description: |-
                  leaseDuration, from 5s to 720h, makes the claim expire unless its seatgate.dev/renewed-at
                  annotation changes that often. It runs while the claim waits, too. Immutable.
                maxLength: 32
                type: string
                x-kubernetes-validations:
                - message: must be a duration from 5s to 720h, in the units s, m and
                    h, such as 90s or 1h30m
                  rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                    >= duration('5s') && duration(self) <= duration('720h')
              machine:
                description: |-
                  machine is the host that uses the seats, when that is no pod. Its checkouts on a licence
                  server are then not counted as outside use. In a pool with countBy: Machine, the leased claims of
                  one machine share their seats.
                maxLength: 253
                type: string
              pool:
                description: pool is the SeatPool to draw on. It need not exist yet.
                  Immutable.
                maxLength: 63
                minLength: 1
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                type: string
                x-kubernetes-validations:
                - message: is immutable
                  rule: self == oldSelf
              priorityClassName:
                description: |-
                  priorityClassName names the PriorityClass that gives the claim its place in the queue.
                  Absent, the claim has the cluster's default priority, as a pod would. So it has with a class of
                  Kubernetes' own, whose name starts with "system-".
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                type: string
              seats:
                default: 1
                description: |-
                  seats is how many seats to take from pool, from 1 to 10,000,000. A smaller count frees seats
                  as far as the claim's running pods allow. A larger one keeps what it has and waits for the rest.
                format: int32
                type: integer
                x-kubernetes-validations:
                - message: must be from 1 to 10000000
                  rule: self >= 1 && self <= 10000000
              subject:
                description: |-
                  subject is who the seats are for: a free-form name within the namespace, which a pool's
                  allowances and limits can refer to. Immutable.
                maxLength: 253
                type: string
              whenExhausted:
                default: Wait
                description: |-
                  whenExhausted says what to do if the seats cannot be had now. Wait joins the queue. Fail makes
                  the claim Denied, which is final. Either way it waits for a pool or a PriorityClass that does
                  not exist yet.
                enum:
                - Wait
                - Fail
                type: string
              with:
                description: |-
                  with are seats in up to 7 more pools. The claim gets all of its seats or none. The counts can
                  be edited; the pool names cannot.
                items:
                  description: PoolSeats is a number of seats in one pool.
                  properties:
                    pool:
                      description: pool is the name of a SeatPool.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    seats:
                      default: 1
                      description: seats is how many seats, from 1 to 10,000,000.
                      format: int32
                      type: integer
                      x-kubernetes-validations:
                      - message: must be from 1 to 10000000
                        rule: self >= 1 && self <= 10000000
                  required:
                  - pool
                  type: object
                maxItems: 7
                type: array
                x-kubernetes-list-map-keys:
                - pool
                x-kubernetes-list-type: map
            required:
            - pool
            type: object
            x-kubernetes-validations:
            - fieldPath: .with
              message: must not name spec.pool again
              rule: '!has(self.with) || self.with.all(w, w.pool != self.pool)'
            - fieldPath: .with
              message: the pool names are immutable
              rule: '(has(self.with) ? size(self.with) : 0) == (has(oldSelf.with)
                ? size(oldSelf.with) : 0) && (!has(self.with) || self.with.all(w,
                oldSelf.with.exists(o, o.pool == w.pool)))'
            - fieldPath: .subject
              message: is immutable
              rule: '(has(self.subject) ? self.subject : "") == (has(oldSelf.subject)
                ? oldSelf.subject : "")'
            - fieldPath: .leaseDuration
              message: is immutable
              rule: has(self.leaseDuration) == has(oldSelf.leaseDuration) && (!has(self.leaseDuration)
                || duration(self.leaseDuration) == duration(oldSelf.leaseDuration))
          status:
            default: {}
            description: status is the answer, and the record of the grant.
            properties:
              conditions:
                description: |-
                  conditions are Ready, whose reason and message say why the claim waits, and Stalled once it
                  is Denied or Expired.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: lastTransitionTime must be an RFC 3339 time before 2200
                  rule: self.all(c, c.lastTransitionTime < timestamp('2200-01-01T00:00:00Z'))
              granted:
                description: granted is what the claim holds in each pool. It is the
                  record that use is counted from.
                items:
                  description: Grant is what a claim holds in one pool.
                  properties:
                    fromAllowance:
                      description: |-
                        fromAllowance is how many of them came from an allowance when they were granted. It is for
                        information and is never counted from.
                      format: int32
                      maximum: 10000000
                      minimum: 0
                      type: integer
                    machine:
                      description: |-
                        machine is set if the pool counted by machine when the claim was first granted. The seats are
                        shared with the other grants that have the same one, whatever the claim or the pool says later.
                      maxLength: 253
                      type: string
                    pool:
                      description: pool is the name of the SeatPool.
                      maxLength: 63
                      minLength: 1
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                      type: string
                    seats:
                      description: seats is how many seats are held.
                      format: int32
                      maximum: 10000000
                      minimum: 1
                      type: integer
                  required:
                  - pool
                  - seats
                  type: object
                maxItems: 8
                type: array
                x-kubernetes-list-type: atomic
              grantedAt:
                description: grantedAt is when the claim was first given seats. A
                  resize does not change it.
                maxLength: 35
                pattern: ^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d))?$
                type: string
                x-kubernetes-validations:
                - message: must be a date such as 2027-04-01 or a time such as 2027-04-01T09:00:00Z,
                    in 1970 or later
                  rule: 'timestamp(size(self) == 10 ? self + ''T00:00:00Z'' : self)
                    >= timestamp(''1970-01-01T00:00:00Z'')'
              nonce:
                description: nonce is a random value that Seatgate writes to cancel
                  a grant that it had begun. You can ignore it.
                maxLength: 64
                type: string
              observedGeneration:
                default: -1
                description: observedGeneration is the generation that this status
                  describes, or -1 before the first.
                format: int64
                minimum: -1
                type: integer
              phase:
                default: Pending
                description: phase is Pending, Granted, Denied or Expired. The last
                  two are final.
                enum:
                - Pending
                - Granted
                - Denied
                - Expired
                type: string
              renewal:
                description: |-
                  renewal records a lease that has gone unrenewed for a while, so that a restart of the operator
                  does not start the lease again.
                properties:
                  id:
                    description: id is a hash that tells this renewal from later ones.
                    maxLength: 64
                    type: string
                  seenAt:
                    description: seenAt is when the operator first saw it.
                    maxLength: 35
                    pattern: ^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d))?$
                    type: string
                    x-kubernetes-validations:
                    - message: must be a date such as 2027-04-01 or a time such as
                        2027-04-01T09:00:00Z, in 1970 or later
                      rule: 'timestamp(size(self) == 10 ? self + ''T00:00:00Z'' :
                        self) >= timestamp(''1970-01-01T00:00:00Z'')'
                required:
                - id
                - seenAt
                type: object
              seats:
                description: seats is how many seats of spec.pool the claim holds.
                format: int32
                maximum: 10000000
                minimum: 0
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name must have 1 to 63 characters, to fit a label value
          rule: size(self.metadata.name) <= 63
    selectableFields:
    - jsonPath: .spec.pool
    served: true
    storage: true
    subresources:
      scale:
        specReplicasPath: .spec.seats
        statusReplicasPath: .status.seats
      status: {}
