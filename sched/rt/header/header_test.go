package header

import (
	"testing"
	"unsafe"
)

func TestLayout(t *testing.T) {
	if unsafe.Sizeof(uintptr(0)) != 8 {
		t.Skip("the layout is fixed only on 64-bit machines")
	}
	var h Header
	var l Label
	got := [...]uintptr{
		unsafe.Offsetof(h.Word), unsafe.Offsetof(h.Magic), unsafe.Offsetof(h.Kind), unsafe.Offsetof(h.Holder),
		unsafe.Offsetof(h.Label), unsafe.Offsetof(h.HolderSite), unsafe.Sizeof(h),
		unsafe.Offsetof(l.Site.File), unsafe.Offsetof(l.Site.Line), unsafe.Offsetof(l.Site.Column), unsafe.Sizeof(l.Site),
		unsafe.Offsetof(l.Name), unsafe.Offsetof(l.Site), unsafe.Sizeof(l),
	}
	want := [...]uintptr{
		WordOffset, MagicOffset, KindOffset, HolderOffset, LabelOffset, HolderSiteOffset, Size,
		SiteFileOffset, SiteLineOffset, SiteColumnOffset, SiteSize,
		LabelNameOffset, LabelSiteOffset, LabelSize,
	}
	if got != want {
		t.Errorf("the structs have the layout %v, and the constants say %v", got, want)
	}
}
