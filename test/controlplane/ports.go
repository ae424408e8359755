package controlplane

import (
	"errors"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"github.com/gofrs/flock"
)

const (
	loopback = "127.0.0.1"
	// These ports are below those that Linux and macOS hand out by themselves, so no outgoing
	// connection can take one while its server is starting or restarting.
	firstPort = 24000
	portCount = 4000
)

// FreeAddress reserves a loopback host:port until the plane stops. A file lock keeps it from every
// other plane, in this program or another.
func (p *Plane) FreeAddress() (string, error) {
	locks := filepath.Join(p.toolchain.cache, "ports")
	if err := os.MkdirAll(locks, 0o750); err != nil {
		return "", err
	}
	for _, offset := range rand.Perm(portCount) {
		port := strconv.Itoa(firstPort + offset)
		lock := flock.New(filepath.Join(locks, port))
		locked, err := lock.TryLock()
		if err != nil {
			return "", err
		}
		if address := net.JoinHostPort(loopback, port); locked && canListen(address) {
			p.onStop(func() { _ = lock.Close() })
			return address, nil
		}
		_ = lock.Close()
	}
	return "", errors.New("no free port on loopback")
}

// ReserveAddresses sets each of its arguments to a FreeAddress.
func (p *Plane) ReserveAddresses(addresses ...*string) (err error) {
	for _, address := range addresses {
		if *address, err = p.FreeAddress(); err != nil {
			return err
		}
	}
	return nil
}

func canListen(address string) bool {
	listener, err := net.Listen("tcp", address)
	return err == nil && listener.Close() == nil
}
