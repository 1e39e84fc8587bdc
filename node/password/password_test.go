package password

import "testing"

func TestHashesAreSaltedAndMatch(t *testing.T) {
	const secret = "chosen"
	first, err := Hash(secret)
	if err != nil {
		t.Fatal(err)
	}
	if second, _ := Hash(secret); second == first {
		t.Error("two hashes of one password are equal")
	}
	if !Matches(first, secret) || Matches(first, secret+"x") {
		t.Error("the hash does not tell the password from another")
	}
}

func TestGeneratedPasswordsDifferAndMatch(t *testing.T) {
	secret, stored, err := Generate()
	other, _, _ := Generate()
	if err != nil || !Matches(stored, secret) || Matches(stored, other) {
		t.Errorf("the hash does not tell its password from the next: %v", err)
	}
}

func TestStoredFormat(t *testing.T) {
	// The key is from Python's hashlib.pbkdf2_hmac("sha256", b"passwd", b"salt", 1).
	const stored = "pbkdf2-sha256$1$salt$55ac046e56e3089fec1691c22544b605f94185216dde0465e68b9d57c20dacbc"
	if !Matches(stored, "passwd") {
		t.Error("a hash in the first format no longer matches")
	}
	for _, damaged := range []string{"", "$$$", "pbkdf2-sha256$1$salt$", "pbkdf2-sha256$x$salt$55", "other" + stored} {
		if Matches(damaged, "passwd") {
			t.Errorf("%q matches", damaged)
		}
	}
}
