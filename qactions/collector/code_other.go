//go:build !linux

package collector

func releaseCode() {}
