package symbols

import (
	"fmt"
	"strings"
	"testing"
)

func TestDemangle(t *testing.T) {
	for symbol, want := range map[string]string{
		"main":                                 "main",
		"Point.length":                         "Point.length",
		"_Ptransfer":                           "transfer",
		"_PMutex_3cBook_3e.lock":               "Mutex<Book>.lock",
		"_Ppay__out_40bank_2fbook":             "pay_out@bank/book",
		"_PyMutex_Lock":                        "_PyMutex_Lock",
		"_Pcut_3":                              "_Pcut_3",
		"_P":                                   "_P",
		"_ZN4bank7Account7depositEi":           "bank::Account::deposit",
		"_ZN6ledger5audit17h0123456789abcdefE": "ledger::audit",
		"_RNvC6ledger5audit":                   "ledger::audit",
	} {
		if got := Demangle(demanglePepper(symbol)); got != want {
			t.Errorf("%s is %q, want %q", symbol, got, want)
		}
	}
}

func TestOnlyPeppersSymbolsProveIt(t *testing.T) {
	for symbol, want := range map[string]bool{
		"_PyRuntime": false, "_Py_abspath": false, "_Ptransfer": false, "_async_init": false,
		"_pep_malloc": true, "_P__pep__malloc": true, "_P__async__sys__futex__wait": true, "_PArray_3cint_3e.count": true,
	} {
		if provesPepper(symbol) != want {
			t.Errorf("%s: want %v", symbol, want)
		}
	}
}

func FuzzPepperNames(f *testing.F) {
	f.Add("Map<int, Größe>.__call@a_3c")
	f.Fuzz(func(t *testing.T, name string) {
		demanglePepper("_P" + name) // whatever it is, without a panic
		var encoded strings.Builder
		for _, b := range []byte(name) {
			switch {
			case b == '_':
				encoded.WriteString("__")
			case b == '.', '0' <= b && b <= '9', 'a' <= b|0x20 && b|0x20 <= 'z':
				encoded.WriteByte(b)
			default:
				fmt.Fprintf(&encoded, "_%02x", b)
			}
		}
		if got := demanglePepper("_P" + encoded.String()); name != "" && got != name {
			t.Errorf("%q came back as %q", name, got)
		}
	})
}
