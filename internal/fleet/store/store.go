// Package store keeps Pollux's state in the data folder: an SQLite database, and the key that encrypts its secrets.
package store

import (
	"context"
	"crypto/cipher"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/pollux-engine/pollux/internal/lib/lock"
)

const (
	databaseFile = "pollux.db"
	lockFile     = "pollux.lock"
	readers      = 4

	// Every connection has a page cache of its own; the system's cache does the rest.
	anyConnection   = "_pragma=busy_timeout(10000)&_pragma=cache_size(-1024)"
	readConnection  = anyConnection + "&_pragma=query_only(1)"
	writeConnection = anyConnection + "&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
		"&_pragma=journal_size_limit(16777216)&_pragma=foreign_keys(1)&_txlock=immediate"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Why a data folder cannot be used.
var (
	ErrInUse = errors.New("another Pollux is using it")
	ErrNewer = errors.New("a newer Pollux wrote it")
	ErrFull  = errors.New("the disk that holds the data folder is full")
)

// Store is an open data folder. Its methods are safe for concurrent use.
type Store struct {
	dir            string
	folderLock     *flock.Flock
	writer, reader *sql.DB
	cipher         cipher.AEAD
	rowCipher      cipher.Block
	newKey         bool // Open has tied the folder to its key

	// flushMu is held while records move between pending and the database. It is taken before mu.
	flushMu lock.Mutex

	mu      sync.Mutex
	pending map[recordID][]byte
	flush   *time.Timer // nil unless a flush is due
	failing bool
	closed  bool
	log     *slog.Logger
	report  func(error)
}

// Open locks the data folder, making it if need be, and brings its format up to date.
func Open(dir string) (*Store, error) { return openFolder(dir, KeyFile, TrendsFolder) }

// OpenToJoin is Open for a new node of a cluster, whose folder may come with the cluster's key.
func OpenToJoin(dir string) (*Store, error) { return openFolder(dir, TrendsFolder) }

func openFolder(dir string, signsOfUse ...string) (*Store, error) {
	s := &Store{dir: dir, flushMu: lock.New(), log: slog.New(slog.DiscardHandler), report: func(error) {}}
	if err := s.open(context.Background(), signsOfUse); err != nil {
		return nil, fmt.Errorf("data folder %s: %w", dir, errors.Join(Explain(err), s.release()))
	}
	return s, nil
}

func (s *Store) open(ctx context.Context, signsOfUse []string) (err error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	s.folderLock = flock.New(filepath.Join(s.dir, lockFile))
	if locked, err := s.folderLock.TryLock(); err != nil {
		return err
	} else if !locked {
		return fmt.Errorf("%w; stop that one, or give this one its own `data`", ErrInUse)
	}
	if err := s.checkNotLost(ctx, signsOfUse); err != nil {
		return err
	}
	path := filepath.Join(s.dir, databaseFile)
	if err := createPrivate(path); err != nil {
		return err
	}
	if s.writer, err = connect(path, writeConnection, 1); err != nil {
		return err
	}
	if err := migrate(ctx, s.writer); err != nil {
		return err
	}
	if s.reader, err = connect(path, readConnection, readers); err != nil {
		return err
	}
	s.reader.SetConnMaxIdleTime(time.Minute)
	return s.loadKey(ctx)
}

// createPrivate makes an empty file that only its owner can read. SQLite gives its side files the same mode.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func connect(path, options string, connections int) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	name := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	db, err := sql.Open("sqlite", name.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db, nil
}

func migrate(ctx context.Context, db *sql.DB) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db, files, goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if current > known {
		return fmt.Errorf("%w (format %d; this one reads up to %d); upgrade Pollux, or restore a backup", ErrNewer, current, known)
	}
	_, err = provider.Up(ctx)
	return err
}

// Explain adds what an operator needs to know to an error from the database. It keeps nil as it is.
func Explain(err error) error {
	var failure *sqlite.Error
	if !errors.As(err, &failure) {
		return err
	}
	switch failure.Code() & 0xff { // the rest is the extended code
	case sqlite3.SQLITE_FULL:
		return fmt.Errorf("%w; free some space", ErrFull)
	case sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT:
		return fmt.Errorf("%s is damaged; restore a backup: %w", databaseFile, err)
	case sqlite3.SQLITE_IOERR:
		return fmt.Errorf("%s cannot be read or written; check the disk and its free space: %w", databaseFile, err)
	}
	return err
}

// Dir returns the data folder.
func (s *Store) Dir() string { return s.dir }

// Writer returns the one connection that may write. A commit on it is on disk when it returns.
func (s *Store) Writer() *sql.DB { return s.writer }

// Reader returns connections that only read, and never wait for the writer.
func (s *Store) Reader() *sql.DB { return s.reader }

// LogTo says where to report that records cannot be written, and that they can again.
func (s *Store) LogTo(log *slog.Logger) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = log
}

// ReportTo sets the function that gets the error while records cannot be written, and nil once they can. report must
// not block.
func (s *Store) ReportTo(report func(error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.report = report
}

// Close writes what is pending and unlocks the folder.
func (s *Store) Close() error {
	s.mu.Lock()
	s.closed = true
	s.mu.Unlock()
	return errors.Join(s.Sync(context.Background()), s.release())
}

func (s *Store) release() (err error) {
	for _, db := range []*sql.DB{s.reader, s.writer} {
		if db != nil {
			err = errors.Join(err, db.Close())
		}
	}
	if s.folderLock != nil {
		err = errors.Join(err, s.folderLock.Close())
	}
	return err
}
