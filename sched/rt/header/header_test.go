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
	var r Roll
	var p Parked
	got := [...]uintptr{
		unsafe.Offsetof(h.Word), unsafe.Offsetof(h.Magic), unsafe.Offsetof(h.Kind), unsafe.Offsetof(h.Holder),
		unsafe.Offsetof(h.Label), unsafe.Offsetof(h.HolderSite), unsafe.Sizeof(h),
		unsafe.Offsetof(l.Site.File), unsafe.Offsetof(l.Site.Line), unsafe.Offsetof(l.Site.Column), unsafe.Sizeof(l.Site),
		unsafe.Offsetof(l.Name), unsafe.Offsetof(l.Site), unsafe.Sizeof(l),
		unsafe.Offsetof(r.First), unsafe.Sizeof(r),
		unsafe.Offsetof(p.Header), unsafe.Offsetof(p.Site), unsafe.Offsetof(p.Since), unsafe.Offsetof(p.Task), unsafe.Offsetof(p.Next), unsafe.Sizeof(p),
	}
	want := [...]uintptr{
		WordOffset, MagicOffset, KindOffset, HolderOffset, LabelOffset, HolderSiteOffset, Size,
		SiteFileOffset, SiteLineOffset, SiteColumnOffset, SiteSize,
		LabelNameOffset, LabelSiteOffset, LabelSize,
		RollFirstOffset, RollSize,
		ParkedHeaderOffset, ParkedSiteOffset, ParkedSinceOffset, ParkedTaskOffset, ParkedNextOffset, ParkedSize,
	}
	if got != want {
		t.Errorf("the structs have the layout %v, and the constants say %v", got, want)
	}
}
