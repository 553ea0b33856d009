//go:build deploy

package deploy

import (
	"encoding/csv"
	"slices"
	"strings"
	"testing"

	. "github.com/collecth5/collect-h5/test/harness"
)

// In both sweeps a run's y is 10 times the key that is averaged by, plus its seed, plus 0 or 2.

const signacScript = `
import signac

project = signac.init_project()
for temperature in (1, 1.5):
    for seed in (1, 2, 3):
        job = project.open_job({"T": temperature, "seed": seed, "box": {"L": 8}, "shape": [2, 3]}).init()
        job.doc["done"] = True
        y = 10 * temperature + seed
        with open(job.fn("out.dat"), "w") as f:
            f.write(f"# x y\n0 {y}\n1 {y + 2}\n")
`

const hydraScript = `
import hydra
from hydra.core.hydra_config import HydraConfig


@hydra.main(version_base=None, config_path=".", config_name="base")
def main(cfg):
    y = 10 * cfg.opt.lr + cfg.seed
    with open(HydraConfig.get().runtime.output_dir + "/out.dat", "w") as f:
        f.write(f"# x y\n0 {y}\n1 {y + 2}\n")


main()
`

const hydraConfig = "seed: 0\nclip: null\nlayers: [32, 64]\ndata: x\nopt:\n  lr: 1.0\n  name: sgd\n"

func TestSweepOfSignac(t *testing.T) {
	t.Parallel()
	s := &sweep{T: t, dir: t.TempDir()}
	s.run(inRepository(".tools/sweeps/bin/python"), "-c", signacScript)
	s.run(inRepository("bin/collect-h5"), "--strict", "--all", "workspace")
	ExpectSame(t, s.meansBy("T"), []string{"1.0 13.0", "1.5 18.0"})
	ExpectFiles(t, s.dir, ".signac/config", "collect.h5")
}

func TestSweepOfHydra(t *testing.T) {
	for name, folders := range map[string][]string{
		"numbered": nil,
		"named":    {"hydra.sweep.subdir=${hydra.job.override_dirname}"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := &sweep{T: t, dir: WriteFiles(t, t.TempDir(), map[string]string{"app.py": hydraScript, "base.yaml": hydraConfig})}
			args := []string{"app.py", "--multirun", "opt.lr=1,1.5", "seed=1,2,3", "+k=3", "data=sets/a", "layers=[8,16]"}
			s.run(inRepository(".tools/sweeps/bin/python"), append(args, folders...)...)
			s.run(inRepository("bin/collect-h5"), "--strict", "--all", "multirun")
			ExpectSame(t, s.meansBy("opt.lr"), []string{"1.0 13.0", "1.5 18.0"})
			ExpectFiles(t, s.dir, "app.py", "base.yaml", "collect.h5")

			listing := s.run(inRepository("bin/collect-h5"), "ls", "collect.h5")
			for _, constant := range []string{"clip=null", "layers=[8,16]", "data=sets/a", "opt.name=sgd", "k=3"} {
				_, constants, _ := strings.Cut(listing, "same in all:")
				if !slices.Contains(strings.Fields(constants), constant) {
					t.Errorf("%s is not among the constants of\n%s", constant, listing)
				}
			}
		})
	}
}

// meansBy returns each value of a key with the mean of y over its runs.
func (s *sweep) meansBy(key string) (means []string) {
	s.Helper()
	rows, err := csv.NewReader(strings.NewReader(s.run(inRepository("bin/collect-h5"), "table", "collect.h5", "--per-run", "--by", key))).ReadAll()
	Check(s, err)
	keyColumn, meanColumn := slices.Index(rows[0], key), slices.Index(rows[0], "y")
	if keyColumn < 0 || meanColumn < 0 {
		s.Fatalf("the columns are %v", rows[0])
	}
	for _, row := range rows[1:] {
		means = append(means, row[keyColumn]+" "+row[meanColumn])
	}
	return means
}
