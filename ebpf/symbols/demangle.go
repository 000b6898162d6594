package symbols

import (
	"encoding/hex"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Demangle returns the source name for a symbol of C++ or Rust, and any other as it is.
func Demangle(symbol string) string {
	return demangle.Filter(symbol, demangle.NoParams, demangle.NoClones, demangle.MaxLength(10))
}

// demanglePepper is Demangle for a file of the official Pepper compiler's. Only
// there does "_P" start a Pepper name: C has _PyRuntime, which would decode too.
func demanglePepper(symbol string) string {
	if encoded, found := strings.CutPrefix(symbol, "_P"); found {
		if name, valid := decodePepper(encoded); valid {
			return name
		}
	}
	return symbol
}

// provesPepper reports whether a symbol is one of the official Pepper runtime's, or
// an instance of a generic type as that compiler spells it.
func provesPepper(symbol string) bool {
	name := demanglePepper(symbol)
	return name == "_pep_malloc" || name == "__pep_global_init" ||
		name != symbol && (strings.HasPrefix(name, "_async_") || strings.Contains(name, ">."))
}

// decodePepper reads "__" as "_", and "_" with two hexadecimal digits as a byte.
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
