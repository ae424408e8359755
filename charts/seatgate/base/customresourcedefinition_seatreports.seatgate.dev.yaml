# Code generated from config/crd by `make chart`. DO NOT EDIT.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  labels:
    app.kubernetes.io/name: seatgate
  name: seatreports.seatgate.dev
spec:
  group: seatgate.dev
  names:
    categories:
    - seats
    kind: SeatReport
    listKind: SeatReportList
    plural: seatreports
    shortNames:
    - srp
    singular: seatreport
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.issued
      name: Issued
      type: integer
    - jsonPath: .spec.outside
      name: Outside
      type: integer
    - jsonPath: .spec.observedAt
      name: Observed
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: |-
          SeatReport is what a licence server last said about the pool of the same name. It is written by
          `kubectl seats report`.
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
            description: spec is what the server said.
            properties:
              drift:
                description: drift lists the holders whose checkouts differ most from
                  their seats. At most 100.
                items:
                  description: Drift is a holder that has checked out more or fewer
                    seats than it holds.
                  properties:
                    checkedOut:
                      description: checkedOut is what its hosts have checked out on
                        the server.
                      format: int32
                      maximum: 2147483647
                      minimum: 0
                      type: integer
                    kind:
                      description: kind is SeatClaim or Pod. In a report it may also
                        be Group or Machine.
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
                    seats:
                      description: seats is what the holder holds.
                      format: int32
                      maximum: 10000000
                      minimum: 0
                      type: integer
                  required:
                  - checkedOut
                  - kind
                  - name
                  - namespace
                  - seats
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-type: atomic
              issued:
                description: issued is how many seats the server has. It caps the
                  pool's capacity.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              observedAt:
                description: observedAt is when the report was taken.
                maxLength: 35
                pattern: ^\d{4}-\d\d-\d\d(T\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]([01]\d|2[0-3]):[0-5]\d))?$
                type: string
                x-kubernetes-validations:
                - message: must be a date such as 2027-04-01 or a time such as 2027-04-01T09:00:00Z,
                    in 1970 or later
                  rule: 'timestamp(size(self) == 10 ? self + ''T00:00:00Z'' : self)
                    >= timestamp(''1970-01-01T00:00:00Z'')'
              outside:
                description: outside is the seats in use or reserved on the server
                  that no holder in this cluster accounts for.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
            required:
            - issued
            - observedAt
            - outside
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: metadata.name must be a pool's name, of 1 to 63 characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources: {}
