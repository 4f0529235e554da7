package fleet

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"strings"
	"testing/fstest"

	"github.com/pollux-engine/pollux/engine"
	"github.com/pollux-engine/pollux/internal/fleet/config"
	"github.com/pollux-engine/pollux/internal/fleet/store"
	"github.com/pollux-engine/pollux/protocols"
)

const (
	maxUploadSize  = 64 << 20
	maxUploadFiles = 2000
)

// ErrBadUpload means that files are not a protocol that loads.
var ErrBadUpload = errors.New("the protocol was not stored")

// Upload stores a protocol, given as its one XML file and its scripts by file name, and restarts the elements that
// use an earlier version. Nothing changes when it has errors or one of those elements could not run on it.
func (f *Fleet) Upload(ctx context.Context, name string, files map[string][]byte) (Report, error) {
	if !config.ValidName(name) {
		return Report{}, fmt.Errorf("%w: %q cannot be a protocol's name", ErrBadUpload, name)
	}
	p, findings, err := f.loadNewUpload(files)
	if err != nil {
		return Report{Findings: findings}, fmt.Errorf("%w: %w", ErrBadUpload, err)
	}
	data, err := json.Marshal(files)
	if err != nil {
		return Report{}, err
	}
	report, err := f.replaceUpload(ctx, name, p, data)
	report.Findings = append(findings, report.Findings...)
	return report, err
}

// DeleteProtocol deletes an uploaded protocol that no element uses.
func (f *Fleet) DeleteProtocol(ctx context.Context, name string) error {
	_, err := f.replaceUpload(ctx, name, nil, nil)
	return err
}

// replaceUpload deletes the protocol when p is nil.
func (f *Fleet) replaceUpload(ctx context.Context, name string, p *protocols.Protocol, data []byte) (report Report, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.open {
		return report, ErrClosed
	}
	if p != nil {
		p.AddSecretNames(f.catalog.config.SecretNames)
	}
	err = f.retryOnConflict(ctx, func() (err error) {
		report, err = f.storeUpload(ctx, name, p, data)
		return err
	})
	return report, err
}

func (f *Fleet) storeUpload(ctx context.Context, name string, p *protocols.Protocol, data []byte) (Report, error) {
	next, err := f.catalog.withUpload(name, p)
	if err != nil {
		return Report{}, err
	}
	defined, err := f.prepare(next)
	if err != nil && p == nil {
		return Report{}, fmt.Errorf("protocol %q: %w", name, ErrInUse)
	} else if err != nil {
		return Report{}, err
	}
	if err := f.records.Commit(ctx, store.Record{Kind: protocolKind, Key: name, Data: data}); err != nil {
		return Report{}, err
	}
	f.catalog, f.digests[name] = next, sha256.Sum256(data)
	return f.redefine(ctx, defined, Released)
}

func (c catalog) withUpload(name string, p *protocols.Protocol) (catalog, error) {
	old := c.find(name)
	if old.Origin != Uploaded && old.Protocol != nil {
		return c, fmt.Errorf("protocol %q is %s: %w", name, old.Origin, ErrReadOnly)
	}
	c.uploaded = maps.Clone(c.uploaded)
	switch {
	case p == nil && old.Origin != Uploaded:
		return c, fmt.Errorf("protocol %q: %w", name, ErrNotFound)
	case p == nil:
		delete(c.uploaded, name)
	case old.Protocol == nil || old.Digest != p.Digest:
		c.uploaded[name] = p
	}
	return c, nil
}

func (f *Fleet) loadNewUpload(files map[string][]byte) (*protocols.Protocol, protocols.Findings, error) {
	f.loading.Lock()
	defer f.loading.Unlock()
	var loader engine.Loader
	defer loader.Close()
	return loadUpload(&loader, files)
}

func loadUpload(loader *engine.Loader, files map[string][]byte) (*protocols.Protocol, protocols.Findings, error) {
	folder, size := fstest.MapFS{}, 0
	var xml []string
	for name, data := range files {
		if !fs.ValidPath(name) {
			return nil, nil, fmt.Errorf("%q is not a file name inside the protocol's folder", name)
		}
		folder[name], size = &fstest.MapFile{Data: data}, size+len(data)
		if strings.EqualFold(path.Ext(name), ".xml") {
			xml = append(xml, name)
		}
	}
	if size > maxUploadSize || len(files) > maxUploadFiles {
		return nil, nil, fmt.Errorf("an upload holds at most %d MiB in %d files", maxUploadSize>>20, maxUploadFiles)
	}
	if len(xml) != 1 {
		return nil, nil, fmt.Errorf("an upload holds one .xml file, and this one has %d", len(xml))
	}
	p, findings := loader.LoadFS(folder, xml[0])
	if p == nil {
		return nil, findings, errors.New("it has errors")
	}
	return p, findings, nil
}

// readUploads loads the stored protocols, but for those that it has loaded before.
func (f *Fleet) readUploads(ctx context.Context, c *catalog) error {
	records, err := f.records.Read(ctx, protocolKind)
	if err != nil {
		return err
	}
	var loader engine.Loader
	defer loader.Close()
	uploaded, digests := map[string]*protocols.Protocol{}, map[string][sha256.Size]byte{}
	for _, record := range records {
		digests[record.Key] = sha256.Sum256(record.Data)
		if old := c.uploaded[record.Key]; old != nil && f.digests[record.Key] == digests[record.Key] {
			uploaded[record.Key] = old
			continue
		}
		var files map[string][]byte
		if err := json.Unmarshal(record.Data, &files); err != nil {
			return fmt.Errorf("the uploaded protocol %q cannot be read: %w", record.Key, err)
		}
		p, findings, err := loadUpload(&loader, files)
		if p != nil {
			p.AddSecretNames(c.config.SecretNames)
		}
		if old := c.uploaded[record.Key]; old != nil && p != nil && old.Digest == p.Digest {
			p = old
		}
		uploaded[record.Key] = p
		if err != nil {
			f.options.Log.Error("an uploaded protocol no longer loads; upload it again", "protocol", record.Key, "findings", findings)
		}
	}
	c.uploaded, f.digests = uploaded, digests
	return nil
}
