// Package password hashes and checks passwords. A hash reads
//
//	pbkdf2-sha256$ITERATIONS$SALT$KEY
//
// with the salt and the key in base32 and hexadecimal, so that the scheme and its
// cost can change while old hashes stay valid.
package password

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"strconv"
	"strings"
)

const (
	scheme = "pbkdf2-sha256"
	// iterations makes each guess cost about a tenth of a second.
	iterations = 600_000
)

// Generate makes a password and its hash. With 128 random bits it is beyond
// guessing at any speed, so the hash need not be slow.
func Generate() (password, stored string, err error) {
	password = rand.Text()
	stored, err = hash(password, rand.Text(), 1)
	return password, stored, err
}

// Hash salts and hashes a password that a person chose.
func Hash(password string) (string, error) { return hash(password, rand.Text(), iterations) }

func hash(password, salt string, rounds int) (string, error) {
	key, err := pbkdf2.Key(sha256.New, password, []byte(salt), rounds, sha256.Size)
	return fmt.Sprintf("%s$%d$%s$%x", scheme, rounds, salt, key), err
}

// Matches reports whether stored is a hash of the password. It costs as much as making the hash did.
func Matches(stored, password string) bool {
	parts := strings.Split(stored, "$")
	if len(parts) != 4 || parts[0] != scheme {
		return false
	}
	rounds, err := strconv.Atoi(parts[1])
	if err != nil {
		return false
	}
	computed, err := hash(password, parts[2], rounds)
	return err == nil && subtle.ConstantTimeCompare([]byte(computed), []byte(stored)) == 1
}
