// Package addrspace lets the command run under a limit on its address space, as
// login nodes set with ulimit -v. A main package imports it for that effect alone.
//
// Go's runtime reserves 1.2 GB of addresses at the start. To that, glibc adds 64 MB
// for each thread that allocates, and a stack of 8 MB for every thread, of which a
// slow file system brings dozens. This package has all threads share one arena, which
// also saves memory, since libhdf5 is called from one after another. Under such a
// limit, it gives them the stack that threads get on macOS.
package addrspace
