# Code generated from config/crd by `make chart`. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    app.kubernetes.io/name: seatgate
  name: seatpools.seatgate.dev
spec:
  group: seatgate.dev
  names:
    categories:
    - seats
    kind: SeatPool
    listKind: SeatPoolList
    plural: seatpools
    shortNames:
    - sp
    - pool
    - pools
    singular: seatpool
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.capacity
      name: Capacity
      type: integer
    - jsonPath: .status.used
      name: Used
      type: integer
    - jsonPath: .status.outside
      name: Outside
      priority: 1
      type: integer
    - jsonPath: .status.available
      name: Available
      type: integer
    - jsonPath: .status.waiting
      name: Waiting
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Exhausted")].status
      name: Exhausted
      type: string
    - jsonPath: .spec.mode
      name: Mode
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: SeatPool is a number of licence seats and the rules for sharing
          them.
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
            description: 'spec is the licence contract: how many seats there are and
              who may have them.'
            properties:
              addOns:
                description: addOns are dated seats on top of the permanent ones.
                  At most 256.
                items:
                  description: AddOn is a number of seats that are good for a time.
                  properties:
                    expires:
                      description: |-
                        expires is the first instant at which the seats no longer count, written like starts.
                        Absent, they never expire. Expiry evicts nobody.
                      maxLength: 35
                      pattern: ^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d))?$
                      type: string
                      x-kubernetes-validations:
                      - message: must be a date such as 2027-04-01 or a time such
                          as 2027-04-01T09:00:00Z, in 1970 or later
                        rule: 'timestamp(size(self) == 10 ? self + ''T00:00:00Z''
                          : self) >= timestamp(''1970-01-01T00:00:00Z'')'
                    name:
                      description: name tells this add-on from the others, such as
                        a purchase order's number.
                      maxLength: 63
                      minLength: 1
                      type: string
                    seats:
                      description: seats is how many seats it adds, from 1 to 10,000,000.
                      format: int32
                      type: integer
                      x-kubernetes-validations:
                      - message: must be from 1 to 10000000
                        rule: self >= 1 && self <= 10000000
                    starts:
                      description: |-
                        starts is the first instant at which the seats count: an RFC 3339 time, or a date, which
                        means 00:00 UTC. Absent, they count from now.
                      maxLength: 35
                      pattern: ^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d))?$
                      type: string
                      x-kubernetes-validations:
                      - message: must be a date such as 2027-04-01 or a time such
                          as 2027-04-01T09:00:00Z, in 1970 or later
                        rule: 'timestamp(size(self) == 10 ? self + ''T00:00:00Z''
                          : self) >= timestamp(''1970-01-01T00:00:00Z'')'
                  required:
                  - name
                  - seats
                  type: object
                  x-kubernetes-map-type: atomic
                  x-kubernetes-validations:
                  - fieldPath: .expires
                    message: must be later than starts
                    rule: '!has(self.starts) || !has(self.expires) || timestamp(size(self.starts)
                      == 10 ? self.starts + ''T00:00:00Z'' : self.starts) < timestamp(size(self.expires)
                      == 10 ? self.expires + ''T00:00:00Z'' : self.expires)'
                maxItems: 256
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: the seats must add up to at most 1000000000
                  rule: self.map(a, a.seats).sum() <= 1000000000
              allowances:
                description: |-
                  allowances set seats aside from the total for a namespace, or for a subject in it. A subject
                  draws its own allowance, then its namespace's, then the shared seats. At most 1,000.
                items:
                  description: Allowance sets seats aside.
                  properties:
                    namespace:
                      description: namespace is the namespace that the seats are for.
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    seats:
                      description: seats is how many seats are set aside, from 1 to
                        10,000,000.
                      format: int32
                      type: integer
                      x-kubernetes-validations:
                      - message: must be from 1 to 10000000
                        rule: self >= 1 && self <= 10000000
                    subject:
                      default: ""
                      description: subject is the one subject that the seats are for.
                        Empty, they are for the whole namespace.
                      maxLength: 253
                      type: string
                      x-kubernetes-validations:
                      - message: an allowance is for one subject; leave it out to
                          mean the whole namespace
                        rule: self != '*'
                  required:
                  - namespace
                  - seats
                  type: object
                  x-kubernetes-map-type: atomic
                maxItems: 1000
                type: array
                x-kubernetes-list-map-keys:
                - namespace
                - subject
                x-kubernetes-list-type: map
                x-kubernetes-validations:
                - message: the seats must add up to at most 1000000000
                  rule: self.map(a, a.seats).sum() <= 1000000000
              countBy:
                default: Request
                description: |-
                  countBy says what takes a seat. With Request, each claim, pod or group does. With Machine, the
                  leased claims of one namespace and machine use the most that any of them holds. An edit applies
                  to new claims.
                enum:
                - Request
                - Machine
                type: string
              limits:
                description: |-
                  limits are the most that a namespace, or a subject in it, may hold. A namespace limit and a
                  subject limit both apply. Of several of one sort the most exact wins, by namespace first.
                  At most 1,000.
                items:
                  description: Limit is the most that a namespace, or a subject in
                    it, may hold.
                  properties:
                    namespace:
                      description: namespace is a namespace, or "*" for each namespace.
                      maxLength: 63
                      pattern: ^(\*|[a-z0-9]([-a-z0-9]*[a-z0-9])?)$
                      type: string
                    seats:
                      description: seats is the most that may be held, from 1 to 10,000,000.
                      format: int32
                      type: integer
                      x-kubernetes-validations:
                      - message: must be from 1 to 10000000
                        rule: self >= 1 && self <= 10000000
                    subject:
                      default: ""
                      description: |-
                        subject is a subject, or "*" for each subject. Empty, the limit is on the whole namespace.
                        The requests of a namespace that name no subject count as one subject.
                      maxLength: 253
                      type: string
                  required:
                  - namespace
                  - seats
                  type: object
                  x-kubernetes-map-type: atomic
                maxItems: 1000
                type: array
                x-kubernetes-list-map-keys:
                - namespace
                - subject
                x-kubernetes-list-type: map
              mode:
                default: Enforce
                description: |-
                  mode says whether the counts bind. Enforce holds requests to them. Observe counts, reports the
                  excess and stops nobody. Paused grants nothing new.
                enum:
                - Enforce
                - Observe
                - Paused
                type: string
              namespaceSelector:
                description: namespaceSelector says which namespaces may ask, in every
                  mode. Absent or empty, all may.
                properties:
                  matchExpressions:
                    description: matchExpressions are requirements that the namespace's
                      labels must all meet. At most 32.
                    items:
                      description: LabelRequirement is one requirement on one label.
                      properties:
                        key:
                          description: key is the label's key.
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                          type: string
                        operator:
                          description: operator is In, NotIn, Exists or DoesNotExist.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: values are what In and NotIn compare with.
                            At most 1,000.
                          items:
                            description: LabelValue is the value of a label.
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                            type: string
                          maxItems: 1000
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .values
                        message: In and NotIn need values; Exists and DoesNotExist
                          take none
                        rule: (self.operator in ['In', 'NotIn']) == (has(self.values)
                          && size(self.values) > 0)
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      description: LabelValue is the value of a label.
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$
                      type: string
                    description: matchLabels are labels that the namespace must have.
                      At most 32.
                    maxProperties: 32
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              podsPerSeat:
                default: 1
                description: podsPerSeat is how many pods of one claim may share a
                  seat, from 1 to 10,000.
                format: int32
                type: integer
                x-kubernetes-validations:
                - message: must be from 1 to 10000
                  rule: self >= 1 && self <= 10000
              queueing:
                default: Ordered
                description: |-
                  queueing says who gets a free seat. Ordered keeps seats for the first request that is short
                  of them, so that a large request cannot starve. Backfill lets any request that fits go ahead.
                enum:
                - Ordered
                - Backfill
                type: string
              seats:
                description: seats is the number of permanent seats, from 0 to 10,000,000.
                  Lowering it evicts nobody.
                format: int32
                type: integer
                x-kubernetes-validations:
                - message: must be from 0 to 10000000
                  rule: self >= 0 && self <= 10000000
              server:
                description: |-
                  server ties the pool to a licence server that others draw on too. The pool then grants only
                  while it has a fresh SeatReport, and leaves room for the outside use in it.
                properties:
                  address:
                    description: |-
                      address is where programs find the server, such as 27000@licences.example.com. A pod that is
                      granted seats gets it as the annotation seatgate.dev/server.
                    maxLength: 1024
                    type: string
                    x-kubernetes-validations:
                    - message: must be an address such as 27000@licences.example.com,
                        with no spaces
                      rule: self.matches('^[[:graph:]]+$') && !self.startsWith('-')
                  feature:
                    description: feature is the feature or product, as the server
                      spells it.
                    maxLength: 253
                    minLength: 1
                    type: string
                  headroom:
                    description: headroom is how many seats to leave for those who
                      check out between two reports.
                    format: int32
                    type: integer
                    x-kubernetes-validations:
                    - message: must be from 0 to 10000000
                      rule: self >= 0 && self <= 10000000
                  reservedFor:
                    description: |-
                      reservedFor names the server's reservation groups that are this cluster's. Seats that the
                      server reserves for any other are outside use. At most 64.
                    items:
                      maxLength: 253
                      minLength: 1
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: set
                  staleAfter:
                    default: 5m
                    description: staleAfter is the age at which a report stops new
                      grants, from 5s to 720h.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration from 5s to 720h, in the units s,
                        m and h, such as 90s or 1h30m
                      rule: self.matches('^([0-9]+([.][0-9]+)?(ms|s|m|h))+$') && duration(self)
                        >= duration('5s') && duration(self) <= duration('720h')
                  vendor:
                    description: vendor is the vendor daemon or ISV. It is needed
                      only if two vendors serve one feature name.
                    maxLength: 63
                    type: string
                required:
                - feature
                type: object
            required:
            - seats
            type: object
          status:
            default: {}
            description: status is what the operator last counted.
            properties:
              available:
                description: |-
                  available is capacity less headroom, outside and used, and never below 0. It is 0 while
                  a stale report stops grants.
                format: int64
                minimum: 0
                type: integer
              capacity:
                description: |-
                  capacity is the permanent seats plus the add-ons in force, and at most what the licence
                  server has issued.
                format: int64
                minimum: 0
                type: integer
              conditions:
                description: conditions are Ready, Exhausted, Overcommitted, Expiring
                  and, with spec.server, ReportStale.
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
              ledger:
                description: ledger is the operator's record of the grants in flight.
                  Do not edit or restore it.
                properties:
                  holds:
                    description: holds are the grants that are committed here and
                      not yet seen on their claim or pod.
                    items:
                      description: Hold keeps seats for one version of one request
                        until that version is gone. It never changes.
                      properties:
                        claim:
                          description: claim is the claim that the pod runs on, if
                            any.
                          maxLength: 63
                          type: string
                        doubtful:
                          description: |-
                            doubtful marks seats that an earlier ledger of this pool may have granted, to a request that
                            could not be changed to rule that out. They are counted and never published.
                          type: boolean
                        kind:
                          description: kind is SeatClaim or Pod. In a report it may
                            also be Group or Machine.
                          enum:
                          - SeatClaim
                          - Pod
                          - Group
                          - Machine
                          type: string
                        name:
                          description: name is its name.
                          maxLength: 253
                          type: string
                        namespace:
                          description: namespace is its namespace.
                          maxLength: 63
                          type: string
                        resourceVersion:
                          description: |-
                            resourceVersion is the version of the request that was decided on. The grant is published
                            on that version or not at all.
                          maxLength: 64
                          type: string
                        seats:
                          description: seats is the request's total in every pool
                            that it names.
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
                        subject:
                          description: subject is who the seats are for.
                          maxLength: 253
                          type: string
                        uid:
                          description: uid is the UID of the request.
                          maxLength: 64
                          type: string
                      required:
                      - kind
                      - name
                      - namespace
                      - resourceVersion
                      - seats
                      - uid
                      type: object
                    maxItems: 1024
                    type: array
                    x-kubernetes-list-type: atomic
                  stamp:
                    description: |-
                      stamp is a random value that every write of the ledger changes. A manager that finds a stamp
                      it does not know recounts before it grants.
                    maxLength: 64
                    type: string
                type: object
              observedGeneration:
                default: -1
                description: observedGeneration is the generation that this status
                  describes, or -1 before the first.
                format: int64
                minimum: -1
                type: integer
              outside:
                description: outside is the seats that the licence server has given
                  to others.
                format: int64
                minimum: 0
                type: integer
              used:
                description: used is the seats held in this cluster, grants in flight
                  included.
                format: int64
                minimum: 0
                type: integer
              waiting:
                description: waiting is the number of claims and pods that wait for
                  seats of this pool.
                format: int64
                minimum: 0
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name must have 1 to 63 characters, to fit a label key
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
