package peer

import (
	"context"
	"net/http"
)

// Greeting is a node's answer to Hello.
type Greeting struct {
	Node    Contact `json:"node"`
	Cluster string  `json:"cluster"` // "" while it has none
	Alone   bool    `json:"alone"`   // as in Config
	// Peers is the node's book, shown only within its cluster.
	Peers []Contact `json:"peers"`
}

func (n *Network) greeting(related bool) Greeting {
	greeting := Greeting{Node: n.self, Cluster: n.Cluster(), Alone: n.cfg.Alone}
	if related {
		greeting.Peers = n.book.Contacts()
	}
	return greeting
}

// Hello asks who is at an address. Two nodes of one cluster also learn where
// each other is, and the caller learns every address that the other knows.
func (n *Network) Hello(ctx context.Context, address string) (Greeting, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	request, err := n.newRequest(ctx, Contact{Address: address}, http.MethodGet, helloPath, nil)
	if err != nil {
		return Greeting{}, err
	}
	response, err := n.roundTrip(request)
	if err != nil {
		return Greeting{}, err
	}
	defer response.Body.Close()
	var greeting Greeting
	if err := ReadJSON(response.Body, &greeting); err != nil {
		return Greeting{}, err
	}
	if greeting.Cluster != "" && greeting.Cluster == n.Cluster() {
		n.book.Merge(greeting.Peers...)
		n.book.Heard(greeting.Node)
	}
	return greeting, nil
}
