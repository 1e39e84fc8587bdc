package raftfsm

import (
	"iter"

	"github.com/tidwall/btree"
)

// treeDegree is small because every command copies the nodes on the paths that it changes.
const treeDegree = 16

// tree is an ordered set that is copied by assignment. Its first change in a generation
// detaches it from the copies that earlier states hold; later ones are made in place.
type tree[T any] struct {
	items      *btree.BTreeG[T]
	generation uint64
}

func newTree[T any](less func(a, b T) bool) tree[T] {
	return tree[T]{items: btree.NewBTreeGOptions(less, btree.Options{Degree: treeDegree, NoLocks: true})}
}

func (t *tree[T]) edit(generation uint64) *btree.BTreeG[T] {
	if t.generation != generation {
		shared := *t.items // Copy writes to its receiver, which readers are using.
		t.items, t.generation = shared.Copy(), generation
	}
	return t.items
}

func (t *tree[T]) set(generation uint64, item T) { t.edit(generation).Set(item) }

func (t *tree[T]) delete(generation uint64, key T) { t.edit(generation).Delete(key) }

func (t *tree[T]) get(key T) (T, bool) { return t.items.Get(key) }

func (t *tree[T]) first() (T, bool) { return t.items.Min() }

func (t *tree[T]) len() int { return t.items.Len() }

// all and from must not be running while the tree is changed.
func (t *tree[T]) all() iter.Seq[T] { return t.items.Scan }

func (t *tree[T]) from(key T) iter.Seq[T] {
	return func(yield func(T) bool) { t.items.Ascend(key, yield) }
}
