package parts

import (
	"reflect"
	"slices"
	"testing"
)

// eachChange changes each field under v in turn, calls check with its name, and puts it back.
func eachChange(v reflect.Value, name string, check func(name string)) {
	switch {
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			eachChange(value, name+"."+field.Name, check)
		}
		return
	case v.Kind() == reflect.Slice:
		eachChange(v.Index(0), name, check)
		return
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString("changed")
	case v.CanInt():
		v.SetInt(1)
	default:
		v.SetUint(1)
	}
	check(name)
	v.SetZero()
}

// fill gives each list under v one element.
func fill(v reflect.Value) {
	if v.Kind() == reflect.Slice {
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	} else if v.Kind() == reflect.Struct {
		for _, field := range v.Fields() {
			fill(field)
		}
	}
}

// A field that is added to Outcome must be added to sameDetail.
func TestSharedDetailsDifferInNothingThatTheyKeep(t *testing.T) {
	var plain, changed Outcome
	fill(reflect.ValueOf(&plain).Elem())
	fill(reflect.ValueOf(&changed).Elem())
	var ignored []string
	eachChange(reflect.ValueOf(&changed).Elem(), "", func(name string) {
		if changed.sameDetail(&plain) {
			ignored = append(ignored, name)
		}
	})
	if want := []string{".Result.Thread", ".Result.Changes.Slot", ".Result.Changes.Part", ".Work"}; !slices.Equal(ignored, want) {
		t.Errorf("sameDetail ignores %v, want %v", ignored, want)
	}
}
