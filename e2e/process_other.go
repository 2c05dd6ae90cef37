//go:build !linux

package e2e

import "syscall"

// dieWithParent is a Linux feature. Elsewhere only the tests' clean-up ends a process.
func dieWithParent() *syscall.SysProcAttr { return nil }
