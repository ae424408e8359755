package licfile

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// poolNames gives each product a distinct name, whatever their order. A product gets its simplest
// name unless another wants the same one, so adding an unrelated product renames no pool.
func poolNames(products []product) map[string]product {
	names := make(map[string]product, len(products))
	for attempt := 0; len(products) > 0; attempt++ {
		wanted := map[string][]product{}
		for _, p := range products {
			name := p.poolName(attempt)
			wanted[name] = append(wanted[name], p)
		}
		products = nil
		for name, candidates := range wanted {
			if _, taken := names[name]; taken || len(candidates) > 1 || len(validation.IsDNS1123Label(name)) > 0 {
				products = append(products, candidates...)
			} else {
				names[name] = candidates[0]
			}
		}
	}
	return names
}

// poolName is first the feature, then with its vendor, and from then on with a hash of both.
func (p product) poolName(attempt int) string {
	switch attempt {
	case 0:
		return slug(p.feature)
	case 1:
		return slug(p.feature) + "-" + slug(p.vendor)
	}
	hash := sha256.Sum256(fmt.Appendf(nil, "%q %q %d", p.vendor, p.feature, attempt))
	return slug(fmt.Sprintf("%.54s-%x", slug(p.feature), hash[:4]))
}

func slug(name string) string {
	return strings.Trim(notInNames.ReplaceAllString(strings.ToLower(name), "-"), "-")
}
