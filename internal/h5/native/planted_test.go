package native_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/flagname"
	"github.com/collecth5/collect-h5/internal/h5/native/format"
	"github.com/collecth5/collect-h5/internal/h5/native/format/formattest"
	"github.com/collecth5/collect-h5/internal/job"
	"github.com/collecth5/collect-h5/internal/job/collect"
	"github.com/collecth5/collect-h5/internal/job/report"
	"github.com/collecth5/collect-h5/internal/source"
	"github.com/collecth5/collect-h5/internal/store/schema"
	"github.com/collecth5/collect-h5/internal/sys/fsys/fsystest"
	"github.com/collecth5/collect-h5/internal/value/attr"
)

// A spot finds the byte of a file that is to be made wrong, or returns -1.
type spot func(file []byte) int

// after is the spot at an offset from the last occurrence of marker.
func after(marker string, offset int) spot {
	return func(file []byte) int {
		if start := bytes.LastIndex(file, []byte(marker)); start >= 0 {
			return start + offset
		}
		return -1
	}
}

// inMessage is the spot at an offset in the last message of a type. That keeps
// it away from the first dataset, which libhdf5 always reads.
func inMessage(t format.MessageType, offset int) spot {
	return func(file []byte) int {
		for _, match := range slices.Backward(formattest.SealedSignature.FindAllIndex(file, -1)) {
			size, err := format.HeaderSize(file[match[0]:])
			if err != nil {
				continue
			}
			messages, _, _ := format.DecodeHeader(nil, file[match[0]:][:size])
			for _, m := range messages {
				if m.Type == t {
					typeAndSize := binary.LittleEndian.AppendUint16([]byte{uint8(t)}, uint16(len(m.Body)))
					const messagePrefix = 4
					return match[0] + bytes.Index(file[match[0]:], typeAndSize) + messagePrefix + offset
				}
			}
		}
		return -1
	}
}

// inTree is the spot at an offset in a part of a version 2 B-tree of these records.
func inTree(signature string, t format.RecordType, offset int) spot {
	return after(signature+"\x00"+string(rune(t)), offset)
}

// plantedFaults has a field of each structure that the builder writes.
var plantedFaults = map[string]spot{
	"superblock, end of file":       after("\x89HDF", 28),
	"superblock, root":              after("\x89HDF", 36),
	"object header, flags":          after("OHDR", 5),
	"size of chunk nodes":           inMessage(format.TreeKMessage, 2),
	"dataspace, rows":               inMessage(format.DataspaceMessage, 4),
	"datatype, byte order":          inMessage(format.DatatypeMessage, 1),
	"fill value, version":           inMessage(format.FillValueMessage, 0),
	"pipeline, filter":              inMessage(format.PipelineMessage, 2),
	"layout, address":               inMessage(format.LayoutMessage, 3),
	"attribute, name":               inMessage(format.AttributeMessage, 9),
	"attribute, value":              after("seed\x00", len("seed\x00")+len(format.Int64Type)+4),
	"attribute info, heap":          inMessage(format.AttributeInfoMessage, 2),
	"link, name":                    inMessage(format.LinkMessage, 11),
	"link info, heap":               inMessage(format.LinkInfoMessage, 10),
	"group info, version":           inMessage(format.GroupInfoMessage, 0),
	"chunk":                         after(storedScalar, 20),
	"scalar":                        after(storedScalar, 0),
	"chunk leaf, size of a chunk":   after("TREE\x01\x00", 24),
	"chunk leaf, offset of a chunk": after("TREE\x01\x00", 32),
	"chunk node, child":             after("TREE\x01\x01", 48),
	"global heap, size":             after("GCOL", 9),
	"global heap, string":           after("# measured", 3),
	"heap header, objects":          after("FRHP", 70),
	"indirect block, child":         after("FHIB", 18),
	"direct block, offset":          after("FHDB", 13),
	"direct block, link":            after("\x0erun_seed40.dat", 15),
	"huge attribute":                after(hugeName, len(hugeName)-1),
	"links by name, header":         inTree("BTHD", format.LinkNames, 26),
	"links by name, node":           inTree("BTIN", format.LinkNames, 6),
	"links by name, leaf":           inTree("BTLF", format.LinkNames, 6),
	"links by order, header":        inTree("BTHD", format.LinkOrders, 16),
	"links by order, node":          inTree("BTIN", format.LinkOrders, 6),
	"links by order, leaf":          inTree("BTLF", format.LinkOrders, 15),
	"attributes by name, header":    inTree("BTHD", format.AttributeNames, 24),
	"attributes by name, node":      inTree("BTIN", format.AttributeNames, 19),
	"attributes by name, leaf":      inTree("BTLF", format.AttributeNames, 19),
	"huge objects, header":          inTree("BTHD", format.HugeObjects, 16),
	"huge objects, leaf":            inTree("BTLF", format.HugeObjects, 6),
}

const scalarValue = 1234.5678

var (
	storedScalar = string(binary.LittleEndian.AppendUint64(nil, math.Float64bits(scalarValue)))
	hugeName     = strings.Repeat("huge", 1100)
)

// sweepFiles returns sources whose collection has every structure.
func sweepFiles() map[string]string {
	files := map[string]string{
		"a/long.dat":     strings.Repeat("1\n", 530_000), // It has five chunks.
		"run_seed20.one": fmt.Sprintln(scalarValue),
	}
	for i := range 50 {
		files[fmt.Sprintf("run_seed%02d.dat", i)] = fmt.Sprintf("# measured\n%d.5 1.5\n2.5 3.5\n", i)
	}
	return files
}

// collectWithFault runs a job in which plant changes the draft just before it is synced.
func collectWithFault(t *testing.T, dir string, plant func(draft []byte)) error {
	cfg := collect.Config{Level: 1, Options: schema.Options{Layout: schema.Tree}, Given: func(flagname.Flag) bool { return false }}
	cfg.Attrs = []attr.Attr{{Name: hugeName, Value: int64(0)}}
	for i := range 100 {
		cfg.Attrs = append(cfg.Attrs, attr.Attr{Name: fmt.Sprint("p", i), Value: int64(i)})
	}
	cfg.Settings = job.Settings{Output: filepath.Join(dir, "collect.h5"), Creator: "test", Jobs: 2}
	cfg.Inputs = source.Query{InFlight: 2}
	for name := range sweepFiles() {
		cfg.Inputs.Args = append(cfg.Inputs.Args, filepath.Join(dir, name))
	}
	slices.Sort(cfg.Inputs.Args)
	cfg.FS = fsystest.Hook(func(op, path string) error {
		if op != "sync" || !strings.HasSuffix(path, ".tmp") {
			return nil
		}
		draft := load(t, path)
		plant(draft)
		return os.WriteFile(path, draft, 0o600)
	})
	return collect.Run(t.Context(), cfg, &report.Report{Watcher: report.Silent{}})
}

func filesIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	check(t, filepath.WalkDir(dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(path, dir+"/")] = string(load(t, path))
		}
		return err
	}))
	return files
}

// The checksums are corrected, as they would be if the builder had made the fault.
func TestAFaultInAnyStructureStopsTheJobBeforeItDeletes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	sources := sweepFiles()
	check(t, os.Mkdir(filepath.Join(dir, "a"), 0o777))
	for name, text := range sources {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}

	for name, find := range plantedFaults {
		err := collectWithFault(t, dir, func(draft []byte) {
			offset := find(draft)
			if offset < 0 {
				t.Errorf("%s: the draft has no such structure", name)
				return
			}
			before := formattest.SealedSignature.FindAllIndex(draft[:offset], -1)
			seals := formattest.SealsAt(draft, before[len(before)-1:])
			draft[offset] ^= 1
			formattest.Reseal(draft, seals, offset)
		})
		if err == nil || !strings.Contains(err.Error(), "verification failed") {
			t.Fatalf("%s: the job ends with %v", name, err)
		}
		expectSame(t, sources, filesIn(t, dir))
	}

	check(t, collectWithFault(t, dir, func([]byte) {}))
	if left := filesIn(t, dir); len(left) != 1 || left["collect.h5"] == "" {
		t.Errorf("without a fault, the job leaves %d files", len(left))
	}
}
