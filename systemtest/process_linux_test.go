package systemtest

import "syscall"

// dieWithParent leaves no node behind when the tests time out or are killed.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
