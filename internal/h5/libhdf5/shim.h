// What cgo cannot say itself: macros, callbacks, and the calls that differ
// between libhdf5 1.10.5 and 2.x.
#include <stdint.h>
#include <stdlib.h>

#include <hdf5.h>

#if !H5_VERSION_GE(1, 10, 5)
#error "collect-h5 needs libhdf5 1.10.5 or later"
#endif

#ifndef H5_HAVE_FILTER_DEFLATE
#error "this libhdf5 was built without zlib, so it cannot read collections; choose another with HDF5_DIR"
#endif

// A growing run of bytes, in memory that Go frees.
typedef struct {
  char *data;
  size_t len, cap;
} shim_buffer;

// Dimensions, by value so that Go need not allocate them.
typedef struct {
  int rank; // negative on failure
  hsize_t n[3];
} shim_dims;

typedef struct {
  int kind; // an H5O_type_t; negative on failure
  unsigned names;
  uint64_t address;
} shim_identity;

enum { SHIM_NULL_SPACE = 99 }; // the rank given for a dataspace without elements

int shim_start(void);
int shim_has_turn(void);
void shim_set_turn(int has);
void shim_silence_thread(void);
void shim_guard(const char *message, int code);
void shim_last_error(char *text, size_t size);

hid_t shim_driver(void);
hid_t shim_create(const char *name, hid_t fcpl, hid_t fapl);
hid_t shim_open(const char *name, int writable, hid_t fapl);

herr_t shim_links(hid_t group, shim_buffer *out);
herr_t shim_attr_names(hid_t object, shim_buffer *out);
shim_identity shim_identify(hid_t group, const char *name);
int64_t shim_link_address(hid_t group, const char *name);
int shim_link_kind(hid_t group, const char *name, size_t *size);
shim_dims shim_extent(hid_t space);
herr_t shim_write_chunk(hid_t dataset, shim_dims at, const void *data, size_t size);
int64_t shim_chunk_size(hid_t dataset, shim_dims at);
int64_t shim_read_chunk(hid_t dataset, shim_dims at, void *data, size_t size);
herr_t shim_write_string(hid_t attr, hid_t type, const char *text);
hid_t shim_decode_type(const void *data, size_t size);
