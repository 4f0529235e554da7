package collector

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// releaseCode unmaps the unchanged, read-only pages of the program's files. The packages' initialisers have touched
// nearly all of them, and polling needs few. They stay in the page cache for as long as the system has room, and come
// back on their next use.
func releaseCode() {
	smaps, err := os.ReadFile("/proc/self/smaps")
	if err != nil {
		return
	}
	for _, m := range cleanMappings(string(smaps)) {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, m.start, m.end-m.start, unix.MADV_DONTNEED) // locked pages stay
	}
}

type mapping struct{ start, end uintptr }

// cleanMappings leaves out those with pages of their own, such as relocations and breakpoints, which would be lost.
func cleanMappings(smaps string) (clean []mapping) {
	var current mapping
	readOnlyFile := false
	for line := range strings.Lines(smaps) {
		switch words := strings.Fields(line); {
		case len(words) < 2:
		case !strings.HasSuffix(words[0], ":"):
			_, err := fmt.Sscanf(words[0], "%x-%x", &current.start, &current.end)
			readOnlyFile = err == nil && (words[1] == "r--p" || words[1] == "r-xp") && len(words) > 5 && words[5][0] == '/'
		case words[0] == "Anonymous:" && words[1] == "0" && readOnlyFile:
			clean = append(clean, current)
		}
	}
	return clean
}
