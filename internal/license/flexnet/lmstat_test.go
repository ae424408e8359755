package flexnet

import "testing"

func TestTheHostOfACheckout(t *testing.T) {
	for who, want := range map[string]string{
		"ana ws-1":                         "ws-1",
		"ana ws-1 unknown":                 "ws-1",
		"ana ws-1 unknown 2027.06":         "ws-1",
		"ana ws-1 /dev/tty feature=x":      "ws-1",
		"ana ws-1 /dev/tty solver-0":       "ws-1",
		"Ana María ws-1 localhost:10.0":    "ws-1",
		"Mary Ann Anna-PC ANNA-PC0.0":      "Anna-PC",
		"Jo Do solver-0 ws-1 scrambled&$!": "",
		"ana":                              "",
	} {
		if got := checkoutHost(who + " (v4.0) (lic1/27000 101"); got != want {
			t.Errorf("%q: got %q, want %q", who, got, want)
		}
	}
}
