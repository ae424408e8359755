package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
	"seatgate.dev/seatgate/internal/scheduler"
)

type ungateOptions struct {
	allNamespaces, yes, dryRun bool
	selector                   string
}

func (p *plugin) ungateCommand() *cobra.Command {
	var options ungateOptions
	cmd := &cobra.Command{
		Use:   "ungate [POD...]",
		Short: "Let waiting pods run without a grant, when the operator is gone for good",
		Long: `Lift the seat gate from waiting pods, whether or not there are seats for them.

This can start more pods than you have licences, and cannot be undone. It lists the pods and asks
first. If the operator comes back it counts them, and grants nothing until there is room again.

It needs the right to list and patch pods and, while the admission policy is installed, the role
seatgate-admin.`,
		Example: `  kubectl seats ungate --all-namespaces
  kubectl seats ungate -n cae -l pool.seatgate.dev/abaqus --dry-run`,
		RunE: func(cmd *cobra.Command, names []string) error { return p.ungate(cmd.Context(), names, options) },
	}
	cmd.Flags().BoolVarP(&options.allNamespaces, "all-namespaces", "A", false, "Free the pods of every namespace")
	cmd.Flags().StringVarP(&options.selector, "selector", "l", "", "Free only the pods that match this label selector")
	cmd.Flags().BoolVarP(&options.yes, "yes", "y", false, "Do not ask")
	cmd.Flags().BoolVar(&options.dryRun, "dry-run", false, "List the pods and change nothing")
	return cmd
}

func (p *plugin) ungate(ctx context.Context, names []string, options ungateOptions) error {
	c, err := p.client()
	if err != nil {
		return err
	}
	pods, err := p.podsToUngate(ctx, c, names, options)
	if err != nil {
		return err
	}
	if len(pods) == 0 {
		fmt.Fprintln(p.ErrOut, "No pod there waits at the seat gate.")
		return nil
	}
	if err := p.printGated(pods); err != nil || options.dryRun {
		return err
	}
	p.warnOfLeader(ctx, c)
	if !options.yes && !p.agreesToUngate(len(pods)) {
		return errors.New("nothing was changed: answer yes, or pass --yes")
	}
	return p.liftGates(ctx, c, pods)
}

func (p *plugin) podsToUngate(ctx context.Context, c client.Reader, names []string, options ungateOptions) ([]corev1.Pod, error) {
	namespace, err := p.namespace()
	switch {
	case err != nil:
		return nil, err
	case options.allNamespaces && len(names) > 0:
		return nil, errors.New("name pods or pass --all-namespaces, not both")
	case options.allNamespaces:
		namespace = metav1.NamespaceAll
	}
	pods, err := listGated(ctx, c, namespace, options.selector)
	if err != nil || len(names) == 0 {
		return pods, err
	}
	for _, name := range names {
		if !slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Name == name }) {
			return nil, fmt.Errorf("no pod %q waits at the seat gate in namespace %s", name, namespace)
		}
	}
	return slices.DeleteFunc(pods, func(pod corev1.Pod) bool { return !slices.Contains(names, pod.Name) }), nil
}

// listGated goes by the gate and not by our labels, which a pod may have lost.
func listGated(ctx context.Context, c client.Reader, namespace, selector string) ([]corev1.Pod, error) {
	matching, err := labels.Parse(selector)
	if err != nil {
		return nil, fmt.Errorf("--selector %q: %w", selector, err)
	}
	var gated []corev1.Pod
	err = listEach(ctx, c, &corev1.PodList{}, func(pod *corev1.Pod) {
		if scheduler.Gated(pod) {
			gated = append(gated, *pod)
		}
	}, client.InNamespace(namespace), client.MatchingLabelsSelector{Selector: matching},
		client.MatchingFields{"spec.nodeName": "", "status.phase": string(corev1.PodPending)})
	return gated, err
}

func (p *plugin) printGated(pods []corev1.Pod) error {
	t := newTable(p.Out)
	t.row("NAMESPACE", "POD", "WAITS FOR")
	for i := range pods {
		request := scheduler.FromPod(&pods[i])
		needs := anyOf(request.Wants, request.Or)
		if request.Claim != "" {
			needs = "claim " + request.Claim
		}
		t.row(pods[i].Namespace, pods[i].Name, needs)
	}
	return t.Flush()
}

// warnOfLeader is advice only, so it says nothing to a user who may not read Leases.
func (p *plugin) warnOfLeader(ctx context.Context, c client.Reader) {
	var leases coordinationv1.LeaseList
	_ = c.List(ctx, &leases, client.MatchingFields{metav1.ObjectNameField: "seatgate"})
	for _, lease := range leases.Items {
		if renewed := lease.Spec.RenewTime; renewed != nil && p.clock.Since(renewed.Time) < time.Minute {
			fmt.Fprintf(p.ErrOut, "Warning: an operator in %s was running in the last minute. If it still is, these pods wait for a reason: try kubectl seats why.\n", lease.Namespace)
		}
	}
}

func (p *plugin) agreesToUngate(pods int) bool {
	fmt.Fprintf(p.ErrOut, "Let these pods (%d) run, whether or not there are seats for them? [y/N] ", pods)
	answer, _ := bufio.NewReader(p.In).ReadString('\n') // No answer is a no.
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}

// liftGates carries on past a pod that cannot be changed.
func (p *plugin) liftGates(ctx context.Context, c client.Writer, pods []corev1.Pod) error {
	var failures []error
	for i := range pods {
		name := client.ObjectKeyFromObject(&pods[i])
		switch err := c.Patch(ctx, &pods[i], gateLift(pods[i].UID)); {
		case err == nil:
			fmt.Fprintf(p.Out, "pod %s ungated\n", name)
		case ctx.Err() != nil:
			return ctx.Err()
		case !apierrors.IsNotFound(err):
			failures = append(failures, fmt.Errorf("pod %s: %w", name, err))
		}
	}
	return errors.Join(failures...)
}

// gateLift removes our gate and no other. The UID spares a newer pod of the same name, which the
// user was not shown, and the label is what a returning operator watches.
func gateLift(uid types.UID) client.Patch {
	return client.RawPatch(types.StrategicMergePatchType, fmt.Appendf(nil,
		`{"metadata":{"uid":%q,"labels":{%q:%q},"annotations":{%q:null}},"spec":{"schedulingGates":[{"name":%q,"$patch":"delete"}]}}`,
		uid, v1.ManagedLabel, v1.ManagedValue, v1.WaitingAnnotation, v1.SchedulingGate))
}
