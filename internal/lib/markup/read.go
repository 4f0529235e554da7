package markup

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// ErrTooLarge marks a file that is over the limit of ReadAll.
var ErrTooLarge = errors.New("it is larger")

// ReadAll reads a file of at most limit bytes. Its errors leave out the file's name, for the caller to give.
func ReadAll(file io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if named, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, named.Err
	}
	if len(data) > limit {
		return nil, fmt.Errorf("%w than %d MiB", ErrTooLarge, limit>>20)
	}
	return data, err
}
