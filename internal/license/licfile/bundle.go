package licfile

import (
	"cmp"
	"fmt"
	"strings"

	"seatgate.dev/seatgate/internal/license/textfile"
)

// maxEntries bounds the entries once packages are opened, since those multiply.
const maxEntries = 250_000

// bundle is a PACKAGE line. It licenses nothing without an entry of the same name and version.
type bundle struct {
	entry
	components []component
}

// component is a feature of a package, with its seats for each seat of the package.
type component struct {
	feature string
	seats   int64
}

// parseBundle reads "PACKAGE name vendor [version] COMPONENTS=list ...".
func parseBundle(s statement) (bundle, error) {
	if len(s.words) <= fixedWords("PACKAGE") {
		return bundle{}, s.Errorf("PACKAGE needs a name, a vendor and COMPONENTS; put # in front if this is no licence")
	}
	b := bundle{entry: entry{Position: s.Position, keyword: "PACKAGE", product: product{s.words[2], s.words[1]}}}
	rest := s.words[3:]
	if !strings.Contains(rest[0], "=") {
		b.version, rest = rest[0], rest[1:]
	}
	if err := cmp.Or(b.readAttributes(rest), b.readComponents()); err != nil {
		return b, s.Errorf("%w", err)
	}
	return b, nil
}

// readComponents reads a list of "feature[:version[:count]]".
func (b *bundle) readComponents() error {
	for word := range strings.FieldsSeq(b.attributes["COMPONENTS"]) {
		feature, rest, _ := strings.Cut(word, ":")
		_, count, _ := strings.Cut(rest, ":")
		seats, ok := textfile.ParseCount(cmp.Or(count, "1"))
		if !ok || seats == 0 || (product{b.vendor, feature}).check() != nil {
			return fmt.Errorf("the component %.40q is not feature[:version[:count]]", word)
		}
		b.components = append(b.components, component{feature, seats})
	}
	if len(b.components) == 0 {
		return fmt.Errorf("the package %.40q has no COMPONENTS", b.feature)
	}
	return nil
}

// open returns the entries that e stands for. A suite is checked out along with its components.
func (b *bundle) open(e entry) []entry {
	var entries []entry
	if strings.HasPrefix(strings.ToUpper(b.attributes["OPTIONS"]), "SUITE") {
		entries = append(entries, e)
	}
	for _, c := range b.components {
		part := e
		part.parent, part.feature, part.seats = e.feature, c.feature, e.seats*c.seats
		entries = append(entries, part)
	}
	return entries
}

// release is a version of a product. An empty version stands for any.
type release struct {
	product
	version string
}

// release compares versions as decimals: 1, 1.0 and 1.000 are one.
func (e entry) release() release {
	whole, fraction, _ := strings.Cut(e.version, ".")
	return release{e.product, strings.TrimSuffix(whole+"."+strings.TrimRight(fraction, "0"), ".")}
}

// openPackages replaces each entry that enables a package by the package's components.
func (c *counter) openPackages(entries []entry, packages []bundle) ([]entry, error) {
	inForce := c.packagesInForce(packages)
	enabled := map[*bundle]bool{}
	var opened []entry
	for _, e := range entries {
		if b := cmp.Or(inForce[e.release()], inForce[release{product: e.product}]); b != nil {
			enabled[b] = true
			opened = append(opened, b.open(e)...)
		} else {
			opened = append(opened, e)
		}
		if len(opened) > maxEntries {
			return nil, e.Errorf("more than %d licences, counting the components of packages", maxEntries)
		}
	}
	for _, b := range inForce {
		if !enabled[b] {
			c.notes = append(c.notes, b.leftOut("no FEATURE or INCREMENT line enables this package"))
		}
	}
	return opened, nil
}

// packagesInForce is the first definition of each package that no later one supersedes.
func (c *counter) packagesInForce(packages []bundle) map[release]*bundle {
	replaced := newReplacements()
	for _, b := range packages {
		replaced.add(b.entry)
	}
	inForce := map[release]*bundle{}
	for i, b := range packages {
		if by, ok := replaced.find(b.entry); ok {
			c.notes = append(c.notes, b.leftOut("superseded by "+by.String()))
		} else if inForce[b.release()] == nil {
			inForce[b.release()] = &packages[i]
		}
	}
	return inForce
}
