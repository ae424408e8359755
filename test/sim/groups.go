package main

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "seatgate.dev/seatgate/api/v1"
)

// createMember adds a pod to a group that runs, waits or has just ended.
func (w *world) createMember() {
	members := slices.DeleteFunc(list[*corev1.Pod](w.store), func(pod *corev1.Pod) bool { return pod.Labels[v1.GroupLabel] == "" })
	if len(members) > 0 {
		w.create(w.podLike(oneOf(w, members...)))
	}
}

// createMembers starts a group whose pods come together, as a Job's do.
func (w *world) createMembers() {
	template := w.newLicensedPod(w.needs())
	template.Labels[v1.GroupLabel] = "job"
	for range oneOf(w, 2, 3) {
		w.after(w.latency(), func() { w.create(w.podLike(template)) })
	}
}

// podLike is a pod with the same group label. Now and then it has another subject, and so another group.
func (w *world) podLike(member *corev1.Pod) *corev1.Pod {
	pod := w.newPod(member.Namespace)
	pod.Labels = maps.Clone(member.Labels)
	if or, has := member.Annotations[v1.OrAnnotation]; has {
		pod.Annotations[v1.OrAnnotation] = or
	}
	if w.chance(0.9) {
		pod.Annotations[v1.SubjectAnnotation] = member.Annotations[v1.SubjectAnnotation]
	}
	return pod
}

// terminatePod begins a pod's deletion, and may replace it as a controller would.
func (w *world) terminatePod() {
	editOne(w, func(pod *corev1.Pod) {
		if pod.DeletionTimestamp == nil {
			pod.DeletionTimestamp = &metav1.Time{Time: w.now}
		}
		if pod.Labels[v1.GroupLabel] != "" && w.chance(0.5) {
			w.after(w.latency(), func() { w.create(w.podLike(pod)) })
		}
	})
}
