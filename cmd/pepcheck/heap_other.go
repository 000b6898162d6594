//go:build !linux

package main

func mapIn(_, _ uintptr) {}
