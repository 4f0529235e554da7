package bus

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/semaphore"
)

const (
	chunkSize = 128 << 10
	// chunksInFlight limits how much data a lease renewal can have to wait behind on a slow link.
	chunksInFlight = 4

	// In an object store, an object is a description on one subject and its chunks on another.
	infoSubjects  = "M."
	chunkSubjects = "C."
)

// Objects holds sealed values of any size, in the format of NATS's object store. It avoids the NATS client's own
// methods: they put one time limit on a whole object, fill the connection with it, and leave a marker for each
// deletion. Here each chunk is a request with its own time limit.
type Objects struct {
	stream   stream
	bus      *Bus
	inFlight *semaphore.Weighted
}

func infoSubject(name string) string {
	return infoSubjects + base64.URLEncoding.EncodeToString([]byte(name))
}

// Put stores a value, and replaces any with the same name. The name must be a valid NATS subject.
func (o Objects) Put(ctx context.Context, name string, content any) error {
	old, err := o.info(ctx, name)
	if err != nil {
		return err
	}
	data, digest := o.bus.Seal(content), sha256.New()
	digest.Write(data)
	info := jetstream.ObjectInfo{
		ObjectMeta: jetstream.ObjectMeta{Name: name}, Bucket: strings.TrimPrefix(o.stream.name, "OBJ_"),
		NUID: name + "." + rand.Text(), // so that the chunks of an upload that broke off can be found
		Size: uint64(len(data)), Digest: jetstream.GetObjectDigestValue(digest),
	}
	var first uint64
	for chunk := range slices.Chunk(data, int(min(chunkSize, o.bus.Conn.MaxPayload()/2))) {
		seq, err := o.publish(ctx, chunkSubjects+info.NUID, chunk, nil)
		if err != nil {
			_ = o.stream.purge(ctx, chunkSubjects+info.NUID, 0) // on failure, Delete or the next Put purges them
			return err
		}
		info.Chunks++
		if first == 0 {
			first = seq
		}
	}
	description, _ := json.Marshal(info) // it is made of text, numbers and a time
	_, err = o.publish(ctx, infoSubject(name), description, nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}})
	if Refused(err) {
		_ = o.stream.purge(ctx, chunkSubjects+info.NUID, 0) // as above
	} else if err == nil && old.NUID != "" {
		_ = o.stream.purge(ctx, chunksOf(name, old), first) // as above
	}
	return err
}

func (o Objects) publish(ctx context.Context, subject string, data []byte, header nats.Header) (seq uint64, err error) {
	if err := o.inFlight.Acquire(ctx, 1); err != nil {
		return 0, err
	}
	defer o.inFlight.Release(1)
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	ack, err := o.bus.js.PublishMsg(ctx, &nats.Msg{Subject: o.stream.prefix + subject, Header: header, Data: data})
	if err != nil {
		return 0, err
	}
	return ack.Sequence, nil
}

// chunksOf returns the subject pattern of an object's chunks. The subjects of chunks that the NATS client stored lack
// the object's name.
func chunksOf(name string, info jetstream.ObjectInfo) string {
	if info.NUID == "" || strings.HasPrefix(info.NUID, name+".") {
		return chunkSubjects + name + ".*"
	}
	return chunkSubjects + info.NUID
}

// info returns an object's description. Its NUID is empty if there is no such object.
func (o Objects) info(ctx context.Context, name string) (info jetstream.ObjectInfo, err error) {
	m, err := o.stream.last(ctx, infoSubject(name))
	if err == nil && m.Seq != 0 {
		err = json.Unmarshal(m.Data, &info)
	}
	return info, err
}

// Get reads what Put stored, or returns ErrNoObject.
func (o Objects) Get(ctx context.Context, name string, into any) error {
	info, err := o.info(ctx, name)
	if err != nil {
		return err
	} else if info.NUID == "" || info.Deleted {
		return ErrNoObject
	}
	var data []byte
	var chunk message
	for range info.Chunks {
		if chunk, err = o.nextChunk(ctx, info, chunk.Seq); err != nil {
			return err
		} else if chunk.Seq == 0 { // it is being deleted or replaced
			return ErrNoObject
		}
		data = append(data, chunk.Data...)
	}
	return o.bus.Unseal(data, into)
}

func (o Objects) nextChunk(ctx context.Context, info jetstream.ObjectInfo, after uint64) (message, error) {
	if err := o.inFlight.Acquire(ctx, 1); err != nil {
		return message{}, err
	}
	defer o.inFlight.Release(1)
	return o.stream.next(ctx, chunkSubjects+info.NUID, after)
}

// Delete removes all of an object, even one whose upload never finished.
func (o Objects) Delete(ctx context.Context, name string) error {
	info, err := o.info(ctx, name)
	if err == nil {
		err = o.stream.purge(ctx, chunksOf(name, info), 0)
	}
	if err != nil {
		return err
	}
	return o.stream.purge(ctx, infoSubject(name), 0)
}

// IsMarker reports whether a name has only the marker that NATS's client leaves for a deleted object.
func (o Objects) IsMarker(ctx context.Context, name string) (bool, error) {
	info, err := o.info(ctx, name)
	return info.Deleted, err
}

// Names returns the names of everything that takes space: objects, unfinished uploads and deletion markers.
func (o Objects) Names(ctx context.Context) ([]string, error) {
	subjects, err := o.stream.subjects(ctx, ">")
	var names []string
	for _, subject := range subjects {
		if encoded, isInfo := strings.CutPrefix(subject, infoSubjects); isInfo {
			if name, err := base64.URLEncoding.DecodeString(encoded); err == nil {
				names = append(names, string(name))
			}
		} else if end := strings.LastIndex(subject, "."); end >= len(chunkSubjects) {
			names = append(names, subject[len(chunkSubjects):end])
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}
