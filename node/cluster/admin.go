package cluster

import (
	"fmt"

	"github.com/hengedb/henge/node/password"
)

// makeAdminLogin returns the hash that a founder records. Every cluster gets
// one, so that a secret can turn logins on later.
func (c *Cluster) makeAdminLogin() (string, error) {
	if c.cfg.AdminPassword != "" {
		return password.Hash(c.cfg.AdminPassword)
	}
	generated, hash, err := password.Generate()
	if err != nil {
		return "", err
	}
	path, err := c.dir.SavePassword(generated)
	if err != nil {
		return "", fmt.Errorf("saving the admin's password: %w", err)
	}
	if len(c.cfg.Secret) > 0 {
		c.log.Info("generated a password for the user admin", "file", path)
	}
	return hash, nil
}

func (c *Cluster) checkAdminPassword() {
	if c.cfg.AdminPassword != "" && !password.Matches(c.State().AdminPasswordHash(), c.cfg.AdminPassword) {
		c.warnings.set(topicPassword, "--admin-password-file has no effect: the cluster was founded with another password, which stands")
	}
}
