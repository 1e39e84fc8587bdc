package cluster

import (
	"fmt"

	"github.com/hengedb/henge/node/password"
)

// adminLogin is the password that a founder gives its cluster. Every cluster
// gets one, so that a secret can turn logins on later.
type adminLogin struct {
	generated string // empty if the user chose it
	hash      string
}

func (c *Cluster) newAdminLogin() (login adminLogin, err error) {
	chosen := c.cfg.AdminPassword
	if chosen == "" {
		login.generated = password.Generate()
		chosen = login.generated
	}
	login.hash, err = password.Hash(chosen)
	return login, err
}

func (c *Cluster) saveAdminPassword(login adminLogin) error {
	if login.generated == "" {
		return nil
	}
	path, err := c.dir.SavePassword(login.generated)
	if err != nil {
		return fmt.Errorf("saving the admin's password: %w", err)
	}
	if len(c.cfg.Secret) > 0 {
		c.log.Info("generated a password for the user admin", "file", path)
	}
	return nil
}

func (c *Cluster) checkAdminPassword() {
	if c.cfg.AdminPassword != "" && !password.Matches(c.State().AdminPasswordHash(), c.cfg.AdminPassword) {
		c.warnings.set(topicPassword, "--admin-password-file has no effect: the cluster was founded with another password, which stands")
	}
}
