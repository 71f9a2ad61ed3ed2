// Package jsonrows streams the rows of a JSON Lines file or a JSON array, with
// errors that name the line.
package jsonrows

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxRowBytes limits one row as written, escapes and unused keys included.
const MaxRowBytes = 16 << 20

// A Row is a JSON object whose keys are in lower case.
type Row map[string]json.RawMessage

// Each calls visit for every row, and stops at the first error.
// The error starts with "name:line: ".
func Each(r io.Reader, name string, visit func(Row) error) error {
	source := &lineTracker{reader: transform.NewReader(r, unicode.BOMOverride(transform.Nop)), line: 1}
	if err := each(source, visit); err != nil {
		return fmt.Errorf("%s:%d: %w", name, source.rowLine(), describe(err))
	}
	return nil
}

func each(source *lineTracker, visit func(Row) error) error {
	decoder := json.NewDecoder(source)
	next := func() error {
		var raw json.RawMessage
		if err := decoder.Decode(&raw); err != nil {
			return err
		}
		row, err := parseRow(raw)
		if err == nil {
			err = visit(row)
		}
		if err == nil {
			source.advance(decoder.InputOffset())
		}
		return err
	}
	for decoder.More() && source.nextByte() == '[' {
		if _, err := decoder.Token(); err != nil {
			return err
		}
		source.advance(decoder.InputOffset())
		for decoder.More() {
			if err := next(); err != nil {
				return err
			}
		}
		if _, err := decoder.Token(); err != nil {
			return err
		}
		source.advance(decoder.InputOffset())
	}
	for {
		err := next()
		if errors.Is(err, io.EOF) && source.nextByte() == 0 {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func parseRow(raw []byte) (Row, error) {
	if !utf8.Valid(raw) {
		return nil, errors.New("the text is not UTF-8: save the file as UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return nil, fmt.Errorf("want a JSON object, found %.30q", raw)
	}
	row := Row{}
	for decoder.More() {
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		key := strings.ToLower(strings.TrimSpace(token.(string)))
		if earlier, repeated := row[key]; repeated && !bytes.Equal(earlier, value) {
			return nil, fmt.Errorf("the key %q appears twice with different values", key)
		}
		row[key] = value
	}
	return row, nil
}

func describe(err error) error {
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("malformed JSON: %w", err)
	}
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return errors.New("malformed JSON: the file ends too early")
	}
	return err
}

// A lineTracker keeps what the decoder has read past the last finished row.
type lineTracker struct {
	reader  io.Reader
	pending []byte
	offset  int64 // of pending[0]
	line    int   // of pending[0]
}

func (t *lineTracker) Read(p []byte) (int, error) {
	if len(t.pending) > MaxRowBytes {
		return 0, fmt.Errorf("the row is longer than the limit of %d MiB", MaxRowBytes>>20)
	}
	n, err := t.reader.Read(p)
	t.pending = append(t.pending, p[:n]...)
	return n, err
}

func (t *lineTracker) advance(offset int64) {
	done := t.pending[:offset-t.offset]
	t.line += bytes.Count(done, []byte("\n"))
	t.pending, t.offset = t.pending[len(done):], offset
}

// row is the pending text without the separators before it.
func (t *lineTracker) row() []byte { return bytes.TrimLeft(t.pending, ", \t\r\n") }

func (t *lineTracker) rowLine() int {
	return t.line + bytes.Count(t.pending[:len(t.pending)-len(t.row())], []byte("\n"))
}

func (t *lineTracker) nextByte() byte {
	if row := t.row(); len(row) > 0 {
		return row[0]
	}
	return 0
}
