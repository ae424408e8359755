package controlplane

import "context"

// StartWithOperator starts a plane, installs Seatgate on it and runs one manager.
func StartWithOperator(ctx context.Context, options Options, manager ManagerOptions) (*Plane, *Manager, error) {
	plane, err := Start(ctx, options)
	if err != nil {
		return nil, nil, err
	}
	if err := plane.Install(ctx); err != nil {
		plane.Stop()
		return nil, nil, err
	}
	running, err := plane.StartManager(ctx, manager)
	if err != nil {
		plane.Stop()
		return nil, nil, err
	}
	return plane, running, nil
}
