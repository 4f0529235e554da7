//go:build unix

package librarytest

import (
	"bytes"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"text/template"

	"github.com/stretchr/testify/require"
)

// server is a real server that runs for one test, in a copy of its folder under testdata/servers.
// The files there are templates of its exported fields.
type server struct {
	Dir            string
	Port, SidePort int

	t          *testing.T
	program    string
	args       []string
	credential *syscall.Credential
	stop       func()
}

// runServer starts a Debian package's program, and returns when it listens.
func runServer(t *testing.T, debianPackage, program string, args ...string) *server {
	t.Helper()
	s := &server{t: t, program: findProgram(t, debianPackage, program), args: args, credential: unprivileged(t)}
	var err error
	s.Dir, err = os.MkdirTemp("", program) // only its owner can enter t.TempDir's parent
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(s.Dir)) })
	if s.credential != nil {
		require.NoError(t, os.Chown(s.Dir, int(s.credential.Uid), int(s.credential.Gid)))
	}
	s.choosePorts()
	s.writeFiles(filepath.Join("testdata", "servers", program))
	s.start()
	return s
}

func findProgram(t *testing.T, debianPackage, program string) string {
	t.Helper()
	for _, name := range []string{program, "/usr/sbin/" + program} { // an ordinary user's PATH lacks sbin
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	giveUp := t.Skipf
	if os.Getenv("CI") == "true" {
		giveUp = t.Fatalf
	}
	giveUp("%s is missing: apt-get install %s", program, debianPackage)
	return ""
}

// unprivileged returns who root runs a server as: some refuse to run as root, and others switch users themselves.
func unprivileged(t *testing.T) *syscall.Credential {
	t.Helper()
	if os.Geteuid() != 0 {
		return nil
	}
	nobody, err := user.Lookup("nobody")
	require.NoError(t, err)
	uid, err := strconv.Atoi(nobody.Uid)
	require.NoError(t, err)
	gid, err := strconv.Atoi(nobody.Gid)
	require.NoError(t, err)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

func (s *server) choosePorts() {
	for _, number := range []*int{&s.Port, &s.SidePort} {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(s.t, err)
		defer listener.Close() // only at the end, so that the two differ
		*number = listener.Addr().(*net.TCPAddr).Port
	}
}

func (s *server) writeFiles(folder string) {
	files, err := template.ParseGlob(filepath.Join(folder, "*"))
	require.NoError(s.t, err)
	for _, file := range files.Templates() {
		var text bytes.Buffer
		require.NoError(s.t, file.Execute(&text, s))
		path := filepath.Join(s.Dir, file.Name())
		require.NoError(s.t, os.WriteFile(path, text.Bytes(), 0o644))
		require.NoError(s.t, os.Chmod(path, 0o644)) // whatever the umask
	}
}

func (s *server) address() string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(s.Port)) }

func (s *server) start() {
	s.t.Helper()
	var output bytes.Buffer
	command := exec.Command(s.program, s.args...)
	command.Dir, command.Env, command.Stdout, command.Stderr = s.Dir, []string{"HOME=" + s.Dir}, &output, &output
	command.SysProcAttr = &syscall.SysProcAttr{Credential: s.credential, Setpgid: true}
	require.NoError(s.t, command.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = command.Wait() // it ends by being killed
	}()
	hasEnded := func() bool {
		select {
		case <-ended:
			return true
		default:
			return false
		}
	}
	s.stop = func() {
		if !hasEnded() {
			require.NoError(s.t, syscall.Kill(-command.Process.Pid, syscall.SIGKILL)) // its workers too
		}
		<-ended
	}
	s.t.Cleanup(s.stop)
	eventually(s.t, func() bool {
		if hasEnded() {
			s.t.Fatalf("%s ended at its start:\n%s", s.program, &output)
		}
		conn, err := net.Dial("tcp", s.address())
		return err == nil && conn.Close() == nil
	})
}
