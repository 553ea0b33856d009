package tarball_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"strings"

	"github.com/collecth5/collect-h5/tarball"
)

func Example() {
	var bundle bytes.Buffer
	w, err := tarball.NewGzipWriter(&bundle, 6, 2)
	if err != nil {
		log.Fatal(err)
	}
	table := "0.0 1.5\n0.1 1.7\n"
	err = w.Add(&tarball.Member{Name: "output_1.dat", Size: int64(len(table)), Mode: 0o644}, strings.NewReader(table))
	if err := errors.Join(err, w.Close()); err != nil {
		log.Fatal(err)
	}

	fmt.Println(list(bundle.Bytes()))
	fmt.Println(list(bundle.Bytes()[:bundle.Len()-1]))
	// Output:
	// file output_1.dat: "0.0 1.5\n0.1 1.7\n"
	// <nil>
	// file output_1.dat: "0.0 1.5\n0.1 1.7\n"
	// the bundle is cut short in or after member "output_1.dat"
}

// list prints the members. They can be trusted only if it returns nil.
func list(bundle []byte) error {
	r, err := tarball.NewReader(bytes.NewReader(bundle))
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	for {
		m, err := r.Next()
		if err == io.EOF {
			return nil
		}
		if err != nil {
			return err
		}
		content, err := io.ReadAll(r)
		if err != nil {
			return err
		}
		fmt.Printf("%v %s: %q\n", m.Kind, m.Name, content)
	}
}
