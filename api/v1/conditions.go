package v1

// Condition types.
const (
	// ConditionReady is true on a pool that the operator serves, full or not, and on a claim that
	// holds all it asks for.
	ConditionReady = "Ready"
	// ConditionStalled is true on a claim that is Denied or Expired.
	ConditionStalled = "Stalled"
	// ConditionExhausted is true on a pool with no seat available, or too few for a waiting request.
	ConditionExhausted = "Exhausted"
	// ConditionOvercommitted is true on a pool that has more seats held or promised than it has.
	ConditionOvercommitted = "Overcommitted"
	// ConditionExpiring is true on a pool whose capacity drops within 30 days.
	ConditionExpiring = "Expiring"
	// ConditionReportStale is true on a pool whose licence server has not been heard from in time.
	ConditionReportStale = "ReportStale"
)

// Reasons on a claim's Ready condition, and for a pod's wait.
const (
	ReasonGranted               = "Granted"
	ReasonPoolExhausted         = "PoolExhausted"
	ReasonQueued                = "Queued"
	ReasonLimitReached          = "LimitReached"
	ReasonExceedsCapacity       = "ExceedsCapacity"
	ReasonPoolNotFound          = "PoolNotFound"
	ReasonNamespaceNotAllowed   = "NamespaceNotAllowed"
	ReasonPoolPaused            = "PoolPaused"
	ReasonReportStale           = "ReportStale"
	ReasonPriorityClassNotFound = "PriorityClassNotFound"
	ReasonLeaseExpired          = "LeaseExpired"
)

// Reasons that only a pod can wait for.
const (
	ReasonClaimNotFound   = "ClaimNotFound"
	ReasonClaimNotGranted = "ClaimNotGranted"
	ReasonClaimFull       = "ClaimFull"
	ReasonInvalidRequest  = "InvalidRequest"
)

// Reasons on a pool's conditions.
const (
	ReasonServing         = "Serving"
	ReasonObserving       = "Observing"
	ReasonPaused          = "Paused"
	ReasonInvalidSelector = "InvalidSelector"
	ReasonRecounting      = "Recounting"
	ReasonWriteConflict   = "WriteConflict"
	ReasonWriteFailed     = "WriteFailed"
	ReasonInternalError   = "InternalError"

	ReasonSeatsAvailable   = "SeatsAvailable"
	ReasonNoSeatsAvailable = "NoSeatsAvailable"
	ReasonTooFewSeats      = "TooFewSeats"

	ReasonWithinCapacity           = "WithinCapacity"
	ReasonUseExceedsCapacity       = "UseExceedsCapacity"
	ReasonAllowancesExceedCapacity = "AllowancesExceedCapacity"
	ReasonUseExceedsLimit          = "UseExceedsLimit"

	ReasonCapacityStable = "CapacityStable"
	ReasonAddOnExpiring  = "AddOnExpiring"

	ReasonReportFresh   = "ReportFresh"
	ReasonReportMissing = "ReportMissing"
	ReasonReportTooOld  = "ReportTooOld"
)
