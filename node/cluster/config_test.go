package cluster

import (
	"cmp"
	"net"
	"strings"
	"testing"
)

func TestConfigCheck(t *testing.T) {
	secret := []byte(testSecret)
	for _, test := range []struct {
		cfg  Config
		want string
	}{
		{Config{Listen: "localhost:8888"}, ""},
		{Config{Listen: "[::1]:0", Advertise: "127.0.0.2:1"}, ""},
		{Config{Listen: "0.0.0.0:8888", Secret: secret}, ""},
		{Config{Listen: "node1.test:8888", Insecure: true}, ""},
		{Config{Listen: "0.0.0.0:8888"}, "--listen 0.0.0.0:8888 is reachable from other machines"},
		{Config{Listen: ":8888"}, "--secret-file"},
		{Config{Listen: "localhost.test:8888"}, "--insecure"},
		{Config{Advertise: "192.0.2.1:8888"}, "--advertise 192.0.2.1:8888 is reachable"},
		{Config{Advertise: "0.0.0.0:8888", Insecure: true}, "not an address that a node can call"},
		{Config{Advertise: "localhost:0"}, "needs a port"},
		{Config{Listen: "8888"}, `--listen "8888" is not HOST:PORT`},
		{Config{Join: []string{"http://localhost:8888"}}, "--join"},
		{Config{Join: []string{"localhost:8888", " localhost:8889"}}, "--join"},
		{Config{Join: []string{"localhost:88888"}}, "needs a port"},
		{Config{Secret: secret, Insecure: true}, "not both"},
		{Config{Secret: []byte("short")}, "at least 16 bytes"},
		{Config{Secret: secret, AdminPassword: testSecret}, "must differ"},
		{Config{AdminPassword: "x"}, "needs --secret-file"},
		{Config{DeadAfter: -1}, "--dead-after"},
	} {
		test.cfg.DataDir, test.cfg.Listen = "data", cmp.Or(test.cfg.Listen, "127.0.0.1:8888")
		if err := test.cfg.Check(); (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("%+v: got %v, want %q", test.cfg, err, test.want)
		}
	}
}

func TestAdvertisedAddress(t *testing.T) {
	for _, test := range []struct {
		cfg        Config
		interfaces string
		want       string
	}{
		{Config{Listen: "localhost:0"}, "192.0.2.1", "localhost:9"},
		{Config{Listen: ":9", Advertise: "node1.test:80"}, "192.0.2.1", "node1.test:80"},
		{Config{Listen: "0.0.0.0:9"}, "127.0.0.1 fe80::1 2001:db8::1 192.0.2.1 192.0.2.2", "192.0.2.1:9"},
		{Config{Listen: "[::]:9"}, "::1 2001:db8::1", "[2001:db8::1]:9"},
		{Config{Listen: ":9"}, "127.0.0.1", "127.0.0.1:9"},
	} {
		got, err := test.cfg.advertised("9", func() (addresses []net.Addr, _ error) {
			for ip := range strings.FieldsSeq(test.interfaces) {
				addresses = append(addresses, &net.IPNet{IP: net.ParseIP(ip)})
			}
			return addresses, nil
		})
		if err != nil || got != test.want {
			t.Errorf("%s: got %q, %v; want %q", test.cfg.Listen, got, err, test.want)
		}
	}
}

func TestTakenPortLeavesTheDirectoryFree(t *testing.T) {
	running, dir := open(t, Config{}), t.TempDir()
	if _, err := Open(Config{DataDir: dir, Listen: running.Address()}); err == nil || !strings.Contains(err.Error(), "--listen") {
		t.Errorf("got %v", err)
	}
	open(t, Config{DataDir: dir})
}
