package scheduler

import (
	"fmt"
	"slices"
	"strings"

	v1 "seatgate.dev/seatgate/api/v1"
)

// Choices returns the totals that would each satisfy the request, the one that it prefers first.
func (r *Request) Choices() []Seats {
	if r.Kind == v1.KindClaim {
		return []Seats{r.total()}
	}
	return append([]Seats{r.Wants}, r.Or...)
}

// Most returns the most that any grant could leave the request with, in each pool that it names.
func (r *Request) Most() Seats { return mostOf(r.Choices()) }

func mostOf(choices []Seats) (most Seats) {
	for _, choice := range choices {
		most = most.Union(choice)
	}
	return most
}

func indexOf(choices []Seats, seats Seats) int {
	return slices.IndexFunc(choices, func(choice Seats) bool { return slices.Equal(choice, seats) })
}

// alternatives reads the choices that a pod has after its first, which is its labels.
func alternatives(first Seats, annotations map[string]string) ([]Seats, error) {
	text, set := annotations[v1.OrAnnotation]
	if !set {
		return nil, nil
	}
	choices, err := appendChoices([]Seats{first}, strings.TrimRight(text, ";, \n"))
	if err != nil {
		return nil, fmt.Errorf(`annotation %s: %w; write 1 to %d more choices, such as "premium=1; tokens=4,hpc=2"`, v1.OrAnnotation, err, v1.MaxChoices-1)
	}
	return choices[1:], nil
}

func appendChoices(choices []Seats, text string) ([]Seats, error) {
	for part := range strings.SplitSeq(text, ";") {
		choice, err := parseChoice(part)
		switch {
		case err != nil:
			return nil, err
		case indexOf(choices, choice) >= 0:
			return nil, fmt.Errorf("it repeats the choice %s, which the labels or an earlier choice give", choice)
		case len(choices) == v1.MaxChoices:
			return nil, fmt.Errorf("%s is one choice too many", choice)
		}
		choices = append(choices, choice)
	}
	if pools := len(mostOf(choices)); pools > v1.MaxPoolsPerRequest {
		return nil, fmt.Errorf("with the labels it names %d pools, and the most is %d", pools, v1.MaxPoolsPerRequest)
	}
	return choices, nil
}

// parseChoice reads "tokens=4,hpc=2".
func parseChoice(text string) (choice Seats, err error) {
	for part := range strings.SplitSeq(text, ",") {
		pool, count, _ := strings.Cut(part, "=")
		pool = strings.TrimSpace(pool)
		seats, readable := parseSeats(strings.TrimSpace(count))
		switch {
		case !readable || !isName(pool):
			return nil, fmt.Errorf("%.80q must be POOL=SEATS, with a pool's name and 1 to %d seats", strings.TrimSpace(part), v1.MaxSeats)
		case choice.In(pool) > 0:
			return nil, fmt.Errorf("one choice names pool %s twice", pool)
		case len(choice) == v1.MaxPoolsPerRequest:
			return nil, fmt.Errorf("one choice names more than %d pools", v1.MaxPoolsPerRequest)
		}
		choice = append(choice, v1.PoolSeats{Pool: pool, Seats: seats})
	}
	return sorted(choice), nil
}
