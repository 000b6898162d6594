package reports

import (
	"fmt"
	"io"
	"slices"

	"pepcheck/reports/result"
)

type jsonListing struct {
	Version int `json:"version"`
	result.Listing
}

// WriteListing shows entry points as JSON, or else one on each line.
func WriteListing(w io.Writer, format Format, l result.Listing) error {
	if format == JSON {
		l.Programs, l.Tests = orEmpty(l.Programs), orEmpty(l.Tests)
		return encodeJSON(w, jsonListing{JSONVersion, l})
	}
	for _, e := range slices.Concat(l.Programs, l.Tests) {
		if _, err := fmt.Fprintf(w, "%s:%d: %s\n", Visible(e.File), e.Line, Visible(e.Name)); err != nil {
			return err
		}
	}
	return nil
}
