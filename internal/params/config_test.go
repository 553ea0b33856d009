package params

import (
	"bytes"
	"compress/gzip"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/collecth5/collect-h5/internal/params/document"
)

// configured returns the rules for a sweep of files with the given texts.
func configured(t *testing.T, files map[string]string, globs ...string) *Rules {
	paths := slices.Sorted(maps.Keys(files))
	r := learnt(t, "", "", paths...)
	for _, c := range ConfigGlobs(globs).Finder().Find(paths, slices.Values(paths)) {
		contents, err := document.Read(c.Path, []byte(files[c.Path]))
		if err != nil {
			t.Fatal(c.Path, err)
		}
		r.AddConfig(c, contents)
	}
	return r
}

func TestUsualNamesOfConfigurations(t *testing.T) {
	for name := range strings.FieldsSeq(`config.yaml a/.hydra/config.yaml signac_statepoint.json hparams.yml model_config.json
		params_3.toml Settings.INI x.nml em.mdp params.txt config.dat INPUT namelist.input`) {
		if !IsConfig(name) {
			t.Errorf("%s is not taken", name)
		}
	}
	for name := range strings.FieldsSeq(`.hydra/hydra.yaml .hydra/overrides.yaml result.json best_params.json params.list
		.git/config config_final.dat ._config.json out.dat signac_job_document.json`) {
		if IsConfig(name) {
			t.Errorf("%s is taken", name)
		}
	}
}

func TestWhichConfigurationsServeAFile(t *testing.T) {
	r := configured(t, map[string]string{
		"s/config.yaml":          "shared: 1\nlr: 9\n",
		"s/a/.hydra/config.yaml": "lr: 1\nopt: {name: sgd}\nc: 1234e8\nclip: 1\n",
		"s/b/input/params.json":  `{"lr": 0.5, "c": "9f3cab", "clip": null, "header": 1}`,
		"s/T2/params.txt":        "T = 3\nL = 8, n = 2\n",
		"flat/run_3.json":        `{"a": 3}`,
		"flat/run_3.dat":         "",
		"flat/result_3.json":     `{"loss": 3}`,
		"flat/config_4.json":     `{"a": 4}`,
		"flat/job_6.yaml":        "a: 6",
		"flat/job_6/o.dat":       "",
		"md/em.mdp":              "n = 1\nT = 300\n",
		"md/md.mdp":              "n = 2\nT = 300\n",
		"one/config_v2.json":     `{"a": 1}`,
		"x/configs/case_7.toml":  "a = 7",
		"y/in.lj2":               "a = 8",
	}, "configs/*.toml", "in.lj2")
	for path, want := range map[string]string{
		"s/a/deep/o.dat":      `lr=1f opt.name="sgd" c="1234e8" clip=1 shared=1`,
		"s/b/o.dat":           `lr=0.5f c="9f3cab" clip="null" param_header=1 shared=1`,
		"s/c/o.dat":           "shared=1 lr=9f",
		"s/T2/o.dat":          "T=2 L=8 n=2 shared=1 lr=9f ! T is 2 in a folder but 3 in the configuration; 2 is stored",
		"o.dat":               "",
		"flat/run_3.dat":      "p1=3 a=3",
		"flat/ck_03.bin":      "p1=3 a=3",
		"flat/out_4.dat":      "p1=4 a=4",
		"flat/out_5.dat":      "p1=5",
		"flat/job_6/o.dat":    "job=6 a=6",
		"md/energy.xvg":       "em.n=1 T=300 md.n=2",
		"md/md.xvg":           "n=2 T=300",
		"one/o.dat":           "a=1",
		"x/results/out_7.dat": "p1=7 a=7",
		"x/results/out_8.dat": "p1=8",
		"y/out_5.dat":         "p1=5 a=8",
	} {
		check(t, r, path, "", want)
	}
	check(t, r, "one/o.dat", "# a = 2, b = 3", "a=1 b=3 ! a is 1 in the configuration but 2 in the header; 1 is stored")
}

func TestACompressedConfigurationIsRead(t *testing.T) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write([]byte("a: 1\n"))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	c := Config{Path: "config.yaml.gz"}
	if got := c.Read(packed.Bytes()); !IsConfig(c.Path) || len(got.Values) != 1 || got.Warning != "" {
		t.Errorf("it gives %+v", got)
	}
	if got := c.Read(packed.Bytes()[:packed.Len()-2]); len(got.Values) != 0 || got.Warning == "" {
		t.Errorf("cut short, it gives %+v", got)
	}
}

func TestANameAgreesWithItsConfigurationHoweverItSpells(t *testing.T) {
	const run = "l=[a,b],on=True,c=None/"
	r := configured(t, map[string]string{run + "config.yaml": "l: [a, b]\non: true\nc: null\n"})
	check(t, r, run+"o.dat", "", `l="[a,b]" on="True" c="None"`)
}
