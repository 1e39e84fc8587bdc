//go:build !linux

package systemtest

import "syscall"

// dieWithParent is possible only on Linux.
func dieWithParent() *syscall.SysProcAttr { return nil }
