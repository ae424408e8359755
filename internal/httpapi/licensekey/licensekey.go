// Package licensekey writes and reads the text of a licence key: seatgate_NAMESPACE_NAME_SECRET.
package licensekey

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	v1 "seatgate.dev/seatgate/api/v1"
)

const (
	prefix    = "seatgate" // Lets a secret scanner find a key.
	separator = "_"        // Is in no Kubernetes name.
)

// New returns a fresh key for the SeatKey of that name. Its secret has at least 128 random bits,
// which is why a fast, unsalted hash is enough.
func New(seatKey types.NamespacedName) string {
	return strings.Join([]string{prefix, seatKey.Namespace, seatKey.Name, rand.Text()}, separator)
}

// SeatKey returns the name of the SeatKey that text says it is for. It is false if text is no key.
func SeatKey(text string) (types.NamespacedName, bool) {
	parts := strings.Split(text, separator)
	if len(parts) != 4 || parts[0] != prefix {
		return types.NamespacedName{}, false
	}
	name := types.NamespacedName{Namespace: parts[1], Name: parts[2]}
	return name, len(validation.IsDNS1123Label(name.Namespace)) == 0 && len(validation.IsDNS1123Subdomain(name.Name)) == 0
}

// Hash is what a SeatKey stores of text.
func Hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256:" + hex.EncodeToString(sum[:])
}

// Matches reports, in constant time, whether hash is that of text.
func Matches(text, hash string) bool {
	return subtle.ConstantTimeCompare([]byte(Hash(text)), []byte(hash)) == 1
}

// Expired reports whether key is past its date at now. A date that cannot be read has passed.
func Expired(key *v1.SeatKey, now time.Time) bool {
	expires, _ := key.Spec.Expires.Time()
	return key.Spec.Expires != "" && !now.Before(expires)
}
