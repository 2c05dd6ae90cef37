package main

// DuckDB asks the linker to export its symbols, for extensions. Tarn loads none,
// and that table would add about 8 MB to the memory of every process.

// #cgo LDFLAGS: -Wl,--no-export-dynamic
import "C"
