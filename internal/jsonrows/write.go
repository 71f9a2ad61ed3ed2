package jsonrows

import (
	"encoding/json"
	"io"
)

// Write writes one line of JSON for each row. It leaves < and >, which fill Dyck traces, readable.
func Write[T any](w io.Writer, rows ...T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, row := range rows {
		if err := encoder.Encode(row); err != nil {
			return err
		}
	}
	return nil
}
