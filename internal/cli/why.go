package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	corev1 "k8s.io/api/core/v1"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

type whyView struct {
	// Answers has those that wait first.
	Answers []answer   `json:"answers"`
	Pools   []poolView `json:"pools,omitempty"`
	Unseen  []string   `json:"unseen,omitempty"`
}

// answer is where one pod or claim stands.
type answer struct {
	v1.RequestRef
	Waiting bool            `json:"waiting"`
	Wants   scheduler.Seats `json:"wants,omitempty"`
	// Or is what else it could run on.
	Or      []scheduler.Seats `json:"or,omitempty"`
	Holds   scheduler.Seats   `json:"holds,omitempty"`
	Claim   string            `json:"claim,omitempty"`
	Reason  string            `json:"reason"`
	Message string            `json:"message"`
	// Choices says why each is not granted, if it has several.
	Choices []choiceView `json:"choices,omitempty"`
	// SharedWith is, by pool, the group or machine whose seats it shares.
	SharedWith map[string]v1.RequestRef `json:"sharedWith,omitempty"`
	// Places is its place in the queue of each pool.
	Places map[string]int `json:"places,omitempty"`
	// Notes tell of idleness and drift.
	Notes []string `json:"notes,omitempty"`
}

type choiceView struct {
	Seats   scheduler.Seats `json:"seats"`
	Reason  string          `json:"reason"`
	Message string          `json:"message"`
}

func (p *plugin) whyCommand() *cobra.Command {
	var options viewOptions
	cmd := &cobra.Command{
		Use:   "why [TYPE/]NAME",
		Short: "Say why a pod or a claim waits, and what would change that",
		Long: `Say why a pod or a claim waits, its place in the queue, who holds the seats and what would change that.

TYPE is pod, claim, job, deployment, statefulset or daemonset. Without it, they are tried in that order.`,
		Example:           "  kubectl seats why solver-0\n  kubectl seats why job/crash-sim -n cae",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, args []string) error {
			view, err := p.why(cmd.Context(), strings.Join(args, "/"))
			if err != nil {
				return err
			}
			return printAs(p.Out, options.output, view, func(w io.Writer, view whyView) error {
				return newPage(w, p.clock.Now(), options.limit).why(view)
			})
		},
	}
	options.addFlags(cmd, 10)
	return cmd
}

func (p *plugin) why(ctx context.Context, name string) (whyView, error) {
	s, err := p.newSnapshot()
	if err != nil {
		return whyView{}, err
	}
	if err := s.loadAll(ctx); err != nil {
		return whyView{}, err
	}
	t, err := s.findTarget(ctx, name)
	if err != nil {
		return whyView{}, err
	}
	v := newViewer(s)
	view := whyView{Answers: v.answersFor(t), Unseen: s.unseen}
	var pools []string
	for _, a := range view.Answers {
		pools = append(pools, v.poolsOf(v.Request(a.RequestRef))...)
	}
	for _, pool := range slices.Compact(slices.Sorted(slices.Values(pools))) {
		view.addPool(v.detail(pool))
	}
	return view, nil
}

// answersFor answers for a claim, or for some pods and the claims that they are on.
func (v *viewer) answersFor(t target) []answer {
	var answers []answer
	claims := t.claims
	for _, pod := range t.pods {
		r := v.Request(v1.RequestRef{Kind: v1.KindPod, Namespace: pod.Namespace, Name: pod.Name})
		answers = append(answers, v.answer(r, podReason(pod, r)))
		if claim := r.ClaimRef(); r.Claim != "" && v.Request(claim) != nil && !slices.Contains(claims, claim) {
			claims = append(claims, claim)
		}
	}
	for _, ref := range claims {
		r := v.Request(ref)
		answers = append(answers, v.answer(r, cmp.Or(r.LastReason, scheduler.Reason{Code: "Undecided", Message: "The operator has not seen this version of the claim yet."})))
	}
	slices.SortStableFunc(answers, func(a, b answer) int { return cmp.Compare(b.urgency(), a.urgency()) })
	return answers
}

func (a answer) urgency() int {
	if a.Waiting {
		return 2
	}
	return min(1, len(a.Notes))
}

// answer gives the scheduler's answer to a request that is asking, and atRest to any other.
func (v *viewer) answer(r *scheduler.Request, atRest scheduler.Reason) answer {
	causes := scheduler.Causes{{Reason: atRest}}
	if r.Asking {
		causes = v.whyWaiting(r)
	}
	a := answer{
		RequestRef: r.RequestRef, Waiting: r.Asking, Wants: r.Wants, Or: r.Or, Holds: r.Has, Claim: r.Claim,
		Reason: causes.Reason().Code, Message: causes.Reason().Message, Choices: choiceViews(causes), SharedWith: sharedWith(r), Places: map[string]int{},
	}
	if r.Asking && v.GroupDiffers(r) {
		a.Notes = append(a.Notes, "It cannot join the pods of its group that run, since they have another subject, other pool labels or other alternatives. Make those the same on all.")
	}
	if why := v.idle[r.RequestRef]; why != "" {
		a.Notes = append(a.Notes, "It is idle: "+why)
	}
	return a
}

func choiceViews(causes scheduler.Causes) (choices []choiceView) {
	if len(causes) < 2 {
		return nil
	}
	for _, cause := range causes {
		choices = append(choices, choiceView{cause.Choice, cause.Code, cause.Message})
	}
	return choices
}

func sharedWith(r *scheduler.Request) map[string]v1.RequestRef {
	holders := map[string]v1.RequestRef{}
	for _, pool := range r.Pools() {
		if holder, shared := r.SharedHolder(pool); shared {
			holders[pool] = holder
		}
	}
	return holders
}

// podReason says where a pod stands that is not asking for seats.
func podReason(pod *corev1.Pod, r *scheduler.Request) scheduler.Reason {
	switch {
	case !scheduler.Licensed(pod.Labels):
		return scheduler.Reason{Code: "NotLicensed", Message: "It has no label " + v1.ClaimLabel + ", and no " + v1.PoolLabelPrefix + "POOL above 0, so it asks for no seats."}
	case r.Running:
		return scheduler.Reason{Code: v1.ReasonGranted, Message: "It is past the gate, and keeps its seats until it has ended."}
	case pod.DeletionTimestamp != nil:
		return scheduler.Reason{Code: "Deleted", Message: "It is being deleted."}
	case pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed:
		return scheduler.Reason{Code: string(pod.Status.Phase), Message: cmp.Or(pod.Status.Message, "It has ended.")}
	}
	gates := slices.DeleteFunc(otherGates(pod), func(gate string) bool { return slices.Contains(precededGates(pod), gate) })
	return scheduler.Reason{Code: "OtherGates", Message: "It asks for seats once these scheduling gates are lifted: " + strings.Join(gates, ", ")}
}

// addPool adds a pool, and to each answer what the pool says of it.
func (view *whyView) addPool(pool poolView) {
	view.Pools = append(view.Pools, pool)
	answers := map[v1.RequestRef]*answer{}
	for i, a := range view.Answers {
		answers[a.RequestRef] = &view.Answers[i]
	}
	for _, waiter := range pool.Queue {
		for _, ref := range slices.Concat(waiter.Members, []v1.RequestRef{waiter.RequestRef}) {
			if a := answers[ref]; a != nil && waiter.Place > 0 {
				a.Places[pool.Name] = waiter.Place
			}
		}
	}
	for _, drift := range pool.drift() {
		for _, a := range answers {
			if a.RequestRef == drift.RequestRef {
				a.Notes = append(a.Notes, fmt.Sprintf("In pool %s it %s.", pool.Name, describeDrift(drift)))
			} else if a.SharedWith[pool.Name] == drift.RequestRef {
				a.Notes = append(a.Notes, fmt.Sprintf("In pool %s, %s %s.", pool.Name, drift.RequestRef, describeDrift(drift)))
			}
		}
	}
}
