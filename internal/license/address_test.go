package license

import (
	"errors"
	"testing"
)

func TestAnAddressTakesTheCountsOfItsOwnServersOnly(t *testing.T) {
	status := &Status{}
	for server, issued := range map[string]int64{"27000@paris.example.com": 1, "28000@a,28000@b,28000@c": 10, "@austin": 100, "27001@paris.example.com": 100_000, "1@[fd00::1]": 1000, "": 10_000} {
		status.Features = append(status.Features, &Feature{Name: "f", Server: server, Address: server, ServerUse: ServerUse{Issued: issued}})
	}
	for address, want := range map[string]int64{
		"27000@paris.example.com": 1, "@PARIS": 100_001, "28000@b": 10, "5053@austin.example.com": 100, "27000@paris:5053@austin": 101, "1@[fd00::1]": 1000,
		"27000@paris.example.org": 0, "27000@lyon": 0, "27002@paris": 0, "1@[fd00::2]": 0, "/opt/licences/f.lic": 0,
	} {
		if use, err := status.UseAt(address, "f", ""); use.Issued != want || errors.Is(err, ErrNotListed) != (want == 0) {
			t.Errorf("%s: %d issued and error %v, want %d", address, use.Issued, err, want)
		}
	}
}
