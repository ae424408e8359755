package controlplane

import (
	"context"
	"io"
	"net"
	"slices"
	"sync"
)

// A forwarder plays the webhook's Service: it hands each TCP connection to the next ready manager.
type forwarder struct {
	listener net.Listener

	mu       sync.Mutex
	backends []*backend
	turn     int
}

// A backend is one manager's webhook address. Cutting it closes the connections to it.
type backend struct {
	address string
	ctx     context.Context
	cut     context.CancelFunc
}

func (p *Plane) startForwarder(context.Context) error {
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		return err
	}
	p.admission = &forwarder{listener: listener}
	p.onStop(func() { _ = listener.Close() })
	go p.admission.serve()
	return nil
}

func (f *forwarder) add(address string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.index(address) >= 0 {
		return
	}
	ctx, cut := context.WithCancel(context.Background())
	f.backends = append(f.backends, &backend{address: address, ctx: ctx, cut: cut})
}

// remove sends no more connections to address, and returns a function that closes the open ones.
func (f *forwarder) remove(address string) (cut func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	i := f.index(address)
	if i < 0 {
		return func() {}
	}
	cut = f.backends[i].cut
	f.backends = slices.Delete(f.backends, i, i+1)
	return cut
}

func (f *forwarder) index(address string) int {
	return slices.IndexFunc(f.backends, func(b *backend) bool { return b.address == address })
}

// candidates returns every backend, starting with the one whose turn it is.
func (f *forwarder) candidates() []*backend {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.turn = (f.turn + 1) % max(1, len(f.backends))
	return slices.Concat(f.backends[f.turn:], f.backends[:f.turn])
}

func (f *forwarder) serve() {
	for {
		conn, err := f.listener.Accept()
		if err != nil {
			return
		}
		go f.forward(conn)
	}
}

func (f *forwarder) forward(conn net.Conn) {
	defer conn.Close()
	for _, b := range f.candidates() {
		if upstream, err := new(net.Dialer).DialContext(b.ctx, "tcp", b.address); err == nil {
			splice(b.ctx, conn, upstream)
			return
		}
	}
}

// splice copies both ways until either side closes or ctx ends.
func splice(ctx context.Context, conn, upstream net.Conn) {
	defer upstream.Close()
	ctx, closed := context.WithCancel(ctx)
	defer closed()
	go func() { _, _ = io.Copy(upstream, conn); closed() }()
	go func() { _, _ = io.Copy(conn, upstream); closed() }()
	<-ctx.Done()
}
