package symbols

import (
	"encoding/hex"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Demangle returns the source name for a symbol of C++, Rust or the official
// Pepper compiler, and any other symbol as it is.
func Demangle(symbol string) string {
	if encoded, found := strings.CutPrefix(symbol, "_P"); found {
		if name, valid := decodePepper(encoded); valid {
			return name
		}
	}
	return demangle.Filter(symbol, demangle.NoParams, demangle.NoClones, demangle.MaxLength(10))
}

// decodePepper reads "__" as "_", and "_" with two hexadecimal digits as a byte.
// C has names like _PyMutex_Lock, which do not follow these rules.
func decodePepper(encoded string) (string, bool) {
	var name []byte
	for {
		plain, rest, escaped := strings.Cut(encoded, "_")
		name = append(name, plain...)
		if !escaped {
			return string(name), len(name) > 0
		}
		if encoded, escaped = strings.CutPrefix(rest, "_"); escaped {
			name = append(name, '_')
			continue
		}
		digits := rest[:min(2, len(rest))]
		b, err := hex.DecodeString(digits)
		if err != nil || len(b) != 1 || digits != strings.ToLower(digits) {
			return "", false
		}
		name, encoded = append(name, b[0]), rest[2:]
	}
}
