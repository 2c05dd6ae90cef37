//go:build !linux

package storagetest

import "syscall"

// DieWithParent is a Linux feature. Elsewhere only the tests' clean-up ends a process.
func DieWithParent() *syscall.SysProcAttr { return nil }
