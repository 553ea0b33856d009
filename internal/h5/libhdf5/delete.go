package libhdf5

// #include "shim.h"
import "C"

// Delete removes the link called name. If that was the last to a dataset, which
// must not be open, it also wipes the signature of the dataset's header. The library
// leaves that as sound as ever, and a search through a damaged file would bring it back.
func (o Object) Delete(name string) error {
	return o.file.do("remove an object", func() {
		address := int64(must(C.shim_link_address(o.id, cString(name))))
		isLast := false
		if address != 0 { // Otherwise it is no hard link, and what it leads to stays.
			found := C.shim_identify(o.id, cString(name))
			isLast = found.kind == C.H5O_TYPE_DATASET && found.names == 1
		}
		must(C.H5Ldelete(o.id, cString(name), C.H5P_DEFAULT))
		if isLast {
			o.file.wipeHeader(address)
		}
	})
}

// wipeHeader is for space that the library has just freed. What it puts there later is written later too.
func (f *File) wipeHeader(address int64) {
	const fileSignature, headerSignature = "\x89HDF", "OHDR"
	// In a file that starts with a user block, addresses count from its end.
	if f.writeErr == nil && f.holds(0, fileSignature) && f.holds(address, headerSignature) {
		markIdle()
		defer markBusy()
		_, f.writeErr = f.storage.WriteAt(make([]byte, len(headerSignature)), address)
	}
}

func (f *File) holds(offset int64, text string) bool {
	markIdle()
	defer markBusy()
	found := make([]byte, len(text))
	n, _ := f.reader.ReadAt(found, offset) // What cannot be read is left alone.
	return string(found[:n]) == text
}
