package license

import (
	"cmp"
	"iter"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// PodHost is the host name that a pod's programs give a licence server, as the kubelet sets it.
// It is empty for a pod that is on no node, which can have checked nothing out.
func PodHost(pod *corev1.Pod) string {
	switch {
	case pod.Spec.NodeName == "" || pod.Spec.HostNetwork:
		return pod.Spec.NodeName
	case pod.Spec.HostnameOverride != nil:
		return truncateHost(*pod.Spec.HostnameOverride)
	}
	host := truncateHost(cmp.Or(pod.Spec.Hostname, pod.Name))
	if pod.Spec.Subdomain != "" {
		host += "." + pod.Spec.Subdomain + "." + pod.Namespace + ".svc"
	}
	return host
}

func truncateHost(host string) string {
	return strings.TrimRight(host[:min(len(host), validation.DNS1123LabelMaxLength)], "-.")
}

// hostMatch is what the checkouts say of one holder.
type hostMatch struct {
	checkedOut int64
	// ambiguous is true if some checkout could be this holder's or another's.
	ambiguous bool
}

// matchHosts returns a hostMatch for each holder.
func matchHosts(checkouts []Checkout, holders []Holder) []hostMatch {
	index := newHostIndex(holders)
	matches := make([]hostMatch, len(holders))
	for _, checkout := range checkouts {
		if holder, ok := index.owner(checkout.Host); ok {
			matches[holder].checkedOut += checkout.Seats
		}
	}
	for _, group := range index.groups {
		for _, holder := range group.holders {
			matches[holder].ambiguous = matches[holder].ambiguous || group.ambiguous
		}
	}
	return matches
}

// hostIndex finds holders by host. Two names are one host if, in any letter case, they are equal
// or one is the other with a domain added. So ws1.paris is ws1, but is not ws1.berlin.
type hostIndex struct{ groups map[hostKey]*hostGroup }

// hostKey is a holder's host, whole or with some of its domain left off.
type hostKey struct {
	name  string
	whole bool
}

// hostGroup is the holders under one hostKey.
type hostGroup struct {
	holders []int
	// ambiguous is true once a checkout has matched this group and more than one holder.
	ambiguous bool
}

func newHostIndex(holders []Holder) hostIndex {
	index := hostIndex{map[hostKey]*hostGroup{}}
	for i, holder := range holders {
		for _, host := range holder.Hosts {
			for key := range hostKeys(host) {
				index.add(key, i)
			}
		}
	}
	return index
}

func (x hostIndex) add(key hostKey, holder int) {
	group := x.groups[key]
	if group == nil {
		x.groups[key] = &hostGroup{holders: []int{holder}}
	} else if group.holders[len(group.holders)-1] != holder {
		group.holders = append(group.holders, holder)
	}
}

// owner returns the one holder on host. If there are several, it marks them as ambiguous.
func (x hostIndex) owner(host string) (holder int, ok bool) {
	groups := x.matching(host)
	if len(groups) == 0 {
		return 0, false
	}
	holder, ok = groups[0].holders[0], true
	for _, group := range groups {
		ok = ok && len(group.holders) == 1 && group.holders[0] == holder
	}
	for _, group := range groups {
		group.ambiguous = group.ambiguous || !ok
	}
	return holder, ok
}

// matching returns the groups whose hosts are host, host without its domain, or host with one.
func (x hostIndex) matching(host string) (groups []*hostGroup) {
	for key := range hostKeys(host) {
		if group := x.groups[hostKey{key.name, true}]; group != nil {
			groups = append(groups, group)
		}
		if group := x.groups[hostKey{key.name, false}]; group != nil && key.whole {
			groups = append(groups, group)
		}
	}
	return groups
}

// hostKeys yields a.b.c, a.b and a for A.b.c.
func hostKeys(host string) iter.Seq[hostKey] {
	return func(yield func(hostKey) bool) {
		key := hostKey{strings.TrimSuffix(strings.ToLower(host), "."), true}
		for key.name != "" && len(key.name) <= validation.DNS1123SubdomainMaxLength && yield(key) {
			key = hostKey{key.name[:max(0, strings.LastIndex(key.name, "."))], false}
		}
	}
}
