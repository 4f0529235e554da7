package bus

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// listTimeout is for a list of subjects, which can have millions.
const listTimeout = 5 * time.Minute

// errNoMessage is what NATS answers when a stream has no such message.
var errNoMessage = &jetstream.APIError{ErrorCode: jetstream.JSErrCodeMessageNotFound}

// stream is the JetStream stream behind a bucket. It does what the NATS client's buckets cannot: it reads from the
// leader, and deletes without leaving a marker.
type stream struct {
	jetstream.Stream
	conn   *nats.Conn
	name   string
	prefix string // of its subjects
}

func (b *Bus) openStream(ctx context.Context, name, prefix string) (stream, error) {
	s, err := b.js.Stream(ctx, name)
	return stream{s, b.Conn, name, prefix}, err
}

// message is a stored message. Its Seq is 0 if there is none.
type message struct {
	Seq  uint64 `json:"seq"`
	Data []byte `json:"data"`
}

// last returns a subject's newest message.
func (s stream) last(ctx context.Context, subject string) (message, error) {
	return s.read(ctx, readRequest{LastOf: s.prefix + subject})
}

// next returns a subject's first message after a sequence number.
func (s stream) next(ctx context.Context, subject string, after uint64) (message, error) {
	return s.read(ctx, readRequest{From: after + 1, NextOf: s.prefix + subject})
}

type readRequest struct {
	From   uint64 `json:"seq,omitempty"`
	LastOf string `json:"last_by_subj,omitempty"`
	NextOf string `json:"next_by_subj,omitempty"`
}

// read asks the stream's leader. The client's GetMsg would ask any replica, and one may lag.
func (s stream) read(ctx context.Context, request readRequest) (message, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	body, _ := json.Marshal(request) // it is made of text and a number
	answer, err := s.conn.RequestWithContext(ctx, jetstream.DefaultAPIPrefix+"STREAM.MSG.GET."+s.name, body)
	if err != nil {
		return message{}, err
	}
	var reply struct {
		Message message             `json:"message"`
		Error   *jetstream.APIError `json:"error"`
	}
	if err = json.Unmarshal(answer.Data, &reply); err == nil && reply.Error != nil && !errors.Is(reply.Error, errNoMessage) {
		err = reply.Error
	}
	return reply.Message, err
}

// purge deletes the messages of the matching subjects that come before a sequence number, or all of them if that is 0.
func (s stream) purge(ctx context.Context, pattern string, before uint64) error {
	if before == 1 { // NATS would delete everything
		return nil
	}
	return s.Purge(ctx, jetstream.WithPurgeSubject(s.prefix+pattern), jetstream.WithPurgeSequence(before))
}

// subjects returns the matching subjects that have a message.
func (s stream) subjects(ctx context.Context, pattern string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	info, err := s.Info(ctx, jetstream.WithSubjectFilter(s.prefix+pattern))
	if err != nil {
		return nil, err
	}
	subjects := slices.Collect(maps.Keys(info.State.Subjects))
	for i, subject := range subjects {
		subjects[i] = subject[len(s.prefix):]
	}
	return subjects, nil
}
