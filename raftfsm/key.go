package raftfsm

import (
	"bytes"
	"cmp"
)

// Digest is a 128-bit hash, which gives a key or a body of any length a fixed cost.
type Digest [16]byte

func (d Digest) less(other Digest) bool { return bytes.Compare(d[:], other[:]) < 0 }

// Answer is what a push was told: its rows, counted by what became of them.
type Answer struct {
	Received    int64 `json:"received"`
	Sent        int64 `json:"sent"`
	Dropped     int64 `json:"dropped"`
	Unparseable int64 `json:"unparseable"`
}

// Key is an idempotency key with the push that used it.
type Key struct {
	Name   Digest `json:"name"`
	Body   Digest `json:"body"`
	Answer Answer `json:"answer"`
}

// StoredKey is a key that has been committed.
type StoredKey struct {
	Key
	Index uint64
	At    int64
}

func olderKey(a, b *StoredKey) bool {
	return cmp.Or(cmp.Compare(a.Index, b.Index), bytes.Compare(a.Name[:], b.Name[:])) < 0
}

// Key finds an idempotency key of a datasource.
func (s *State) Key(dataSource string, name Digest) (*StoredKey, bool) {
	d, found := s.dataSource(dataSource)
	if !found {
		return nil, false
	}
	return d.keys.get(&StoredKey{Key: Key{Name: name}})
}

func (d *dataSource) storeKey(key *StoredKey) {
	d.keys.set(d.generation, key)
	d.keysAged.set(d.generation, key)
}

// expiredKey returns the oldest key, if it is no longer owed.
func (d *dataSource) expiredKey(now int64) (*StoredKey, bool) {
	oldest, found := d.keysAged.first()
	return oldest, found && (d.keys.len() > maxKeys || now-oldest.At > keyLifetime.Milliseconds())
}

func (d *dataSource) expireKeys(now int64) {
	for key, expired := d.expiredKey(now); expired; key, expired = d.expiredKey(now) {
		d.keys.delete(d.generation, key)
		d.keysAged.delete(d.generation, key)
	}
}
