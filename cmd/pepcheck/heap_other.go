//go:build !linux

package main

func preferHugePages(_, _ uintptr) {}

func mapIn(_, _ uintptr) {}
