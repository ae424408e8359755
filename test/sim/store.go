package main

import (
	"cmp"
	"errors"

	"reflect"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	v1 "seatgate.dev/seatgate/api/v1"
)

// uidPrefix, followed by the revision of its creation, is an object's UID.
const uidPrefix = "uid-"

// A kind is the Go type of a pointer to an object.
type kind = reflect.Type

type key struct {
	kind            kind
	namespace, name string
}

func keyOf(object client.Object) key {
	return key{reflect.TypeOf(object), object.GetNamespace(), object.GetName()}
}

func (k key) resource() schema.GroupResource {
	return schema.GroupResource{Resource: k.kind.Elem().Name()}
}

// A change is one write that the store took.
type change struct {
	object  client.Object
	deleted bool
	at      time.Time
}

// A store stands in for the API server. An object in it never changes: a write replaces it.
// store_test.go holds it to a real one.
type store struct {
	now      func() time.Time
	notify   func(change)
	revision int
	objects  map[key]client.Object
	// unsaved are the custom resources whose default status has not been stored yet. The next write
	// stores it, and so always moves the version.
	unsaved map[client.Object]bool
}

func newStore(now func() time.Time, notify func(change)) *store {
	return &store{now: now, notify: notify, objects: map[key]client.Object{}, unsaved: map[client.Object]bool{}}
}

func (s *store) version() string { return strconv.Itoa(s.revision) }

func (s *store) commit(c change) {
	s.revision++
	c.object.SetResourceVersion(s.version())
	s.apply(c)
	s.notify(c)
}

func (s *store) apply(c change) {
	if c.deleted {
		delete(s.objects, keyOf(c.object))
	} else {
		s.objects[keyOf(c.object)] = c.object
	}
}

func (s *store) create(object client.Object) error {
	if k := keyOf(object); s.objects[k] != nil {
		return apierrors.NewAlreadyExists(k.resource(), k.name)
	}
	object.SetUID(types.UID(uidPrefix + s.version()))
	object.SetGeneration(1)
	object.SetCreationTimestamp(metav1.NewTime(s.now().Truncate(time.Second)))
	switch object := object.(type) {
	case *v1.SeatPool:
		object.Status, s.unsaved[object] = v1.SeatPoolStatus{ObservedGeneration: -1}, true
	case *v1.SeatClaim:
		object.Status, s.unsaved[object] = v1.SeatClaimStatus{ObservedGeneration: -1, Phase: v1.PhasePending}, true
	case *corev1.Pod:
		object.Status = corev1.PodStatus{Phase: corev1.PodPending}
	}
	s.commit(change{object: object})
	return nil
}

// at returns an object if it is at a version. An empty version stands for any. So does "0" on a pod,
// but a custom resource refuses that.
func (s *store) at(k key, version string) (client.Object, error) {
	object := s.objects[k]
	if object == nil {
		return nil, apierrors.NewNotFound(k.resource(), k.name)
	}
	if _, builtIn := object.(*corev1.Pod); version == "0" && !builtIn {
		return nil, apierrors.NewInvalid(schema.GroupKind{Kind: k.kind.Elem().Name()}, k.name, nil)
	}
	if version != "" && version != "0" && version != object.GetResourceVersion() {
		return nil, apierrors.NewConflict(k.resource(), k.name, errors.New("the object has been modified"))
	}
	return object, nil
}

func (s *store) delete(k key, version string) error {
	object, err := s.at(k, version)
	if err == nil {
		s.commit(change{object: object.DeepCopyObject().(client.Object), deleted: true})
	}
	return err
}

// update edits a copy of an object. An edit that changes nothing keeps the object's version.
func update[T client.Object](s *store, namespace, name, version string, edit func(T)) (result T, err error) {
	stored, err := s.at(key{reflect.TypeFor[T](), namespace, name}, version)
	if err != nil {
		return result, err
	}
	edited := stored.DeepCopyObject().(T)
	edit(edited)
	if !s.unsaved[stored] && reflect.DeepEqual(stored, edited) {
		return stored.(T), nil
	}
	if !reflect.DeepEqual(specOf(stored), specOf(edited)) {
		edited.SetGeneration(stored.GetGeneration() + 1)
	}
	s.commit(change{object: edited})
	return edited, nil
}

func specOf(object client.Object) any {
	return reflect.ValueOf(object).Elem().FieldByName("Spec").Addr().Interface()
}

// list returns the objects of a kind in the order of their keys.
func (s *store) list(k kind) []client.Object {
	var objects []client.Object
	for key, object := range s.objects {
		if key.kind == k {
			objects = append(objects, object)
		}
	}
	slices.SortFunc(objects, func(a, b client.Object) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return objects
}

func list[T client.Object](s *store) []T { return typed[T](s.list(reflect.TypeFor[T]())) }

func typed[T client.Object](objects []client.Object) []T {
	all := make([]T, len(objects))
	for i, object := range objects {
		all[i] = object.(T)
	}
	return all
}
