package v1

// What users put on pods and claims.
const (
	// PoolLabelPrefix, followed by a pool's name, is a pod label whose value is a number of seats.
	// "0" means that the pod needs none.
	PoolLabelPrefix = "pool.seatgate.dev/"
	// ClaimLabel names the SeatClaim that a pod runs on.
	ClaimLabel = "seatgate.dev/claim"
	// SubjectAnnotation names who a pod's seats are for.
	SubjectAnnotation = "seatgate.dev/subject"
	// WhenExhaustedAnnotation is Wait or Fail, as on a claim.
	WhenExhaustedAnnotation = "seatgate.dev/when-exhausted"
	// GroupByAnnotation makes the pods of one run share one set of seats. It is GroupByOwner, or the key
	// of a label that has the same value on all of them.
	GroupByAnnotation = "seatgate.dev/group-by"
	// GroupByOwner groups the pods that one Job, or other owner, has made.
	GroupByOwner = "owner"
	// OrAnnotation lists what a pod can run on if not on its labels, as "premium=1; tokens=4,hpc=2".
	OrAnnotation = "seatgate.dev/or"
	// RenewedAtAnnotation renews a claim's lease whenever its value changes.
	RenewedAtAnnotation = "seatgate.dev/renewed-at"
)

// What the operator puts on pods and claims.
const (
	// SchedulingGate keeps a pod from the scheduler. Its removal is the grant.
	SchedulingGate = "seatgate.dev/seat"
	// ManagedLabel, set to ManagedValue, selects the pods that the operator watches.
	ManagedLabel = "seatgate.dev/managed"
	// ManagedValue is the value of ManagedLabel.
	ManagedValue = "true"
	// GrantAnnotation holds a running pod's Mark.
	GrantAnnotation = "seatgate.dev/grant"
	// PoolsAnnotation lists, with commas, the pools that a pod was granted seats of.
	PoolsAnnotation = "seatgate.dev/pools"
	// ServerAnnotation is the first spec.server.address among those pools, if any has one.
	ServerAnnotation = "seatgate.dev/server"
	// GroupLabel names a pod's group. Pod admission works it out from GroupByAnnotation.
	GroupLabel = "seatgate.dev/group"
	// DeniedCondition is true on a pod that would not wait, and was failed before it ran.
	DeniedCondition = "seatgate.dev/Denied"
	// WaitingAnnotation says why a pod waits, as "Reason: message".
	WaitingAnnotation = "seatgate.dev/waiting"
	// ClaimPoolsAnnotation, on a pod that runs on a claim, lists that claim's pools with commas. The pod
	// is granted from no other pool, so a new pool can tell that the pod is none of its concern.
	ClaimPoolsAnnotation = "seatgate.dev/claim-pools"
	// KeyLabel names the SeatKey that a claim was made with.
	KeyLabel = "seatgate.dev/key"
	// NoncePrefix starts a waiting pod's status.message after the operator has cancelled a grant to it.
	NoncePrefix = "seatgate.dev/nonce="
)

// Bounds that the schema states and that pods are held to as well.
const (
	// MaxSeats is the largest single count of seats.
	MaxSeats = 10_000_000
	// MaxPoolsPerRequest is the most pools that one claim or pod may name, in all its choices together.
	MaxPoolsPerRequest = 8
	// MaxChoices is the most choices that a pod may have: its labels, and those of OrAnnotation.
	MaxChoices = 4
	// MaxSubjectLength is the longest subject, in characters.
	MaxSubjectLength = 253
	// MaxAddOns is the most add-ons of one pool.
	MaxAddOns = 256
	// MaxHolds is the most grants in flight on one pool.
	MaxHolds = 1024
	// MaxDrift is the most holders that a report lists.
	MaxDrift = 100
)

// Each stands, as the namespace or subject of a limit, for each one separately.
const Each = "*"
