package controller

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// observation is one version of one object, already cut down to what the Ledger needs.
type observation struct {
	name    types.NamespacedName
	version string
	// applyToLedger puts it in the Ledger.
	applyToLedger func()
}

// versionTracker merges what a watch, a list and the Engine's own writes show of one kind, in whatever order
// they arrive, so that no object in the Ledger ever goes back to an older version.
type versionTracker struct {
	// upTo is the version up to which the Ledger has every change. It is empty before the first list.
	upTo     string
	versions map[types.NamespacedName]string
	remove   func(types.NamespacedName)
}

// newer reports whether version a is later than b. Every version is later than none.
func newer(a, b string) bool {
	order, err := resourceversion.CompareResourceVersion(a, b)
	return order > 0 || err != nil && b == ""
}

// fromAnswer takes in an object that may be ahead of the watch, such as the answer to a write.
func (m *versionTracker) fromAnswer(s observation) {
	if newer(s.version, m.upTo) {
		m.applyIfNewer(s)
	}
}

func (m *versionTracker) applyIfNewer(s observation) {
	if newer(s.version, m.versions[s.name]) {
		m.versions[s.name] = s.version
		s.applyToLedger()
	}
}

// fromWatch takes in the watch's next event.
func (m *versionTracker) fromWatch(s observation) {
	if newer(s.version, m.upTo) {
		m.upTo = s.version
		m.applyIfNewer(s)
	}
}

// deleted takes in the watch's next event.
func (m *versionTracker) deleted(name types.NamespacedName, version string) {
	if newer(version, m.upTo) {
		m.upTo = version
		m.drop(name, version)
	}
}

func (m *versionTracker) drop(name types.NamespacedName, asOf string) {
	if known, ok := m.versions[name]; ok && !newer(known, asOf) {
		delete(m.versions, name)
		m.remove(name)
	}
}

// replace takes in everything that existed at one version. It then stands until the watch has
// passed that version, because older events are ignored.
func (m *versionTracker) replace(all []observation, version string) {
	if !newer(version, m.upTo) {
		return
	}
	m.upTo = version
	present := make(map[types.NamespacedName]bool, len(all))
	for _, s := range all {
		present[s.name] = true
		m.applyIfNewer(s)
	}
	var gone []types.NamespacedName
	for name := range m.versions {
		if !present[name] {
			gone = append(gone, name)
		}
	}
	slices.SortFunc(gone, func(a, b types.NamespacedName) int { return cmp.Compare(a.String(), b.String()) })
	for _, name := range gone {
		m.drop(name, version)
	}
}
