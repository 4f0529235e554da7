//go:build linux

package process

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"syscall"
)

// executable names the running binary itself, even after an upgrade has replaced the file.
func executable() (string, error) { return "/proc/self/exe", nil }

// setMemoryLimit limits the memory that the process can add to what it started with, and reports whether it could.
func setMemoryLimit(memory int64) bool {
	_ = os.WriteFile("/proc/self/comm", []byte("pollux-worker"), 0) // only for ps, which would say "exe"
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return false // the race detector's shadow memory would count
	}
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return false
	}
	var other, dataPages int64
	if _, err := fmt.Sscan(string(statm), &other, &other, &other, &other, &other, &dataPages); err != nil {
		return false
	}
	limit := uint64(memory + dataPages*int64(os.Getpagesize()))
	return syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: limit, Max: limit}) == nil
}
