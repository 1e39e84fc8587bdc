package peer

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// Contact says where a node listens.
type Contact struct {
	ID      string `json:"id"`
	Address string `json:"address"`
	// Started is when the process that gave this address began, in epoch
	// microseconds, or 0 if that is not known. It orders reports about one node.
	Started int64 `json:"started"`
}

// Book maps node ids to addresses. It cannot rest on Raft alone, because nodes
// that have moved must find each other before they can elect a leader.
type Book struct {
	self     string
	mu       sync.RWMutex
	contacts map[string]Contact
}

func newBook(self string) *Book { return &Book{self: self, contacts: map[string]Contact{}} }

// Lookup returns what is known of a node.
func (b *Book) Lookup(id string) (Contact, bool) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	contact, known := b.contacts[id]
	return contact, known
}

// Contacts lists the other nodes by id.
func (b *Book) Contacts() []Contact {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return slices.SortedFunc(maps.Values(b.contacts), func(x, y Contact) int { return strings.Compare(x.ID, y.ID) })
}

// Heard records what a node says of itself, which overrides all else.
func (b *Book) Heard(contact Contact) {
	if known, _ := b.Lookup(contact.ID); known == contact || contact.ID == b.self {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.contacts[contact.ID] = contact
}

// Merge records second-hand reports, unless something newer is known.
func (b *Book) Merge(contacts ...Contact) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, contact := range contacts {
		if contact.ID != b.self && contact.Started >= b.contacts[contact.ID].Started {
			b.contacts[contact.ID] = contact
		}
	}
}

// Forget removes a node.
func (b *Book) Forget(id string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.contacts, id)
}
