package storagetest

import "syscall"

// DieWithParent returns the attributes of a process that must not outlive the test binary.
func DieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
