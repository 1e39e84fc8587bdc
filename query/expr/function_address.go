package expr

import (
	"math"
	"net/netip"

	"github.com/hengedb/henge/query/problem"
	"github.com/hengedb/henge/segments/vector"
)

var addressFunctions = []function{
	{name: "ipv4_match", least: 2, most: 2, build: matchSubnet(32, "192.168.0.0/16")},
	{name: "ipv6_match", least: 2, most: 2, build: matchSubnet(128, "2001:db8::/32")},
	{name: "ipv4_parse", least: 1, most: 1, build: strict(parseIPv4)},
	{name: "ipv4_stringify", least: 1, most: 1, build: strict(spellIPv4)},
}

// addressOf reads text, or a long as an IPv4 address. Anything else is not valid.
func addressOf(scalar vector.Value) netip.Addr {
	if scalar.Type == vector.String {
		address, _ := netip.ParseAddr(scalar.Text)
		return address
	}
	if n := scalar.Long; scalar.Type == vector.Long && n >= 0 && n <= math.MaxUint32 {
		return netip.AddrFrom4([4]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)})
	}
	return netip.Addr{}
}

// matchSubnet gives 0, not null, for what is no address.
//
//go:noinline
func matchSubnet(bits int, example string) builder {
	return func(s *site) node {
		name := s.syntax.Name
		subnets := newSetting(s, func(args []vector.Value) netip.Prefix {
			subnet, err := netip.ParsePrefix(textOf(args[0]))
			if err != nil || subnet.Addr().BitLen() != bits {
				fail(problem.Invalid, "%s needs a subnet such as %s, not %.*q", name, example, maxQuoted, textOf(args[0]))
			}
			return subnet
		}, 1)
		return s.call(func(w *workspace, n int, args []*value) *value {
			v, out := w.cast(args[0], args[0].kind), w.result(vector.Long, n, args[1])
			for i := range out.present() {
				if !v.null(i) {
					out.longs[i] = bit(subnets.at(args, i).Contains(addressOf(v.at(i))))
				}
			}
			return out
		}, asItIs, asString)
	}
}

func parseIPv4(w *workspace, n int, args []*value) *value {
	v, out := w.cast(args[0], args[0].kind), w.allNull(vector.Long, n)
	for i := range n {
		if address := addressOf(v.at(i)); address.Is4() {
			b := address.As4()
			out.set(i, vector.LongValue(int64(b[0])<<24|int64(b[1])<<16|int64(b[2])<<8|int64(b[3])))
		}
	}
	return out
}

func spellIPv4(w *workspace, n int, args []*value) *value {
	v, out := w.cast(args[0], args[0].kind), w.allNull(vector.String, n)
	for i := range n {
		if address := addressOf(v.at(i)); address.Is4() {
			out.set(i, vector.StringValue(w.keep(address.AppendTo(w.buffer()))))
		}
	}
	return out
}
