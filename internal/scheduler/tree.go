package scheduler

import "container/heap"

// A node is a set of waiting requests in the queue's tree. It knows the first of them, and can be
// hidden from a pass in one move, however many they are.
type node struct {
	parent *node
	// children is a heap, with the one whose first request is earliest on top.
	children children
	index    int
	// first is the earliest request below that is not hidden, or nil.
	first *Request
	// wanted is what the requests below that are not hidden ask of each pool.
	wanted sizes
	// hidden is true for the rest of a pass, or while it is parked or on a waitlist.
	hidden, parked bool
	// tooLarge are the classes below that need more than it has: a lane's seats, or an owner's room.
	tooLarge *waitlist

	lane *lane
	// owner is set if the node is a namespace or a subject, and class if it is one.
	owner scope
	class *class
	// limited is true once an owner has been found short of room under its limit.
	limited bool
}

// visible returns the first request that the node shows to its parent, or nil.
func (n *node) visible() *Request {
	if n.hidden {
		return nil
	}
	return n.first
}

func (n *node) add(child *node) {
	child.parent = n
	heap.Push(&n.children, child)
	child.showWanted(1)
	n.update()
}

func (n *node) remove(child *node) {
	child.showWanted(-1)
	heap.Remove(&n.children, child.index)
	child.parent = nil
	n.update()
}

func (n *node) setHidden(hidden bool) {
	n.showWanted(-1)
	n.hidden = hidden
	n.showWanted(1)
	n.update()
}

// showWanted adds what a node wants to the nodes that can see it, or with a sign of -1 takes it out.
func (n *node) showWanted(sign int64) {
	for below := n; !below.hidden && below.parent != nil; below = below.parent {
		for i, seats := range n.wanted {
			below.parent.wanted[i] += sign * seats
		}
	}
}

// update finds the first request of a node, and of each node above it.
func (n *node) update() {
	for ; n != nil; n = n.parent {
		n.first = nil
		if len(n.children) > 0 {
			n.first = n.children[0].visible()
		}
		if n.parent != nil {
			heap.Fix(&n.parent.children, n.index)
		}
	}
}

// subtree lists the node and those below it, down to the classes.
func (n *node) subtree() []*node {
	nodes := []*node{n}
	for i := 0; i < len(nodes); i++ {
		if nodes[i].class == nil {
			nodes = append(nodes, nodes[i].children...)
		}
	}
	return nodes
}

type children []*node

func (c children) Len() int { return len(c) }

func (c children) Less(i, j int) bool {
	a, b := c[i].visible(), c[j].visible()
	return a != nil && (b == nil || before(a, b))
}

func (c children) Swap(i, j int) {
	c[i], c[j] = c[j], c[i]
	c[i].index, c[j].index = i, j
}

func (c *children) Push(child any) {
	n := child.(*node)
	n.index, *c = len(*c), append(*c, n)
}

func (c *children) Pop() any {
	last := len(*c) - 1
	(*c)[last], *c = nil, (*c)[:last]
	return nil
}
