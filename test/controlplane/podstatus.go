package controlplane

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const exitCodeOfSIGTERM = 143

// reportPhase sets the status that a kubelet would report for a pod in phase.
func reportPhase(pod *corev1.Pod, phase corev1.PodPhase) {
	status, now, running := &pod.Status, metav1.Now(), phase == corev1.PodRunning
	status.Phase = phase
	status.StartTime = cmp.Or(status.StartTime, &now)

	ready := corev1.PodCondition{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: now}
	if running {
		ready.Status = corev1.ConditionTrue
	}
	status.Conditions = append(slices.DeleteFunc(status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady
	}), ready)

	status.ContainerStatuses = nil
	for _, container := range pod.Spec.Containers {
		status.ContainerStatuses = append(status.ContainerStatuses, corev1.ContainerStatus{
			Name: container.Name, Image: container.Image, Ready: running, Started: &running,
			State: containerState(phase, *status.StartTime, now),
		})
	}
}

func containerState(phase corev1.PodPhase, started, now metav1.Time) corev1.ContainerState {
	if phase == corev1.PodRunning {
		return corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: started}}
	}
	ended := &corev1.ContainerStateTerminated{Reason: "Completed", StartedAt: started, FinishedAt: now}
	if phase == corev1.PodFailed {
		ended.Reason, ended.ExitCode = "Error", exitCodeOfSIGTERM
	}
	return corev1.ContainerState{Terminated: ended}
}
